/* Checking tensors, and moving them between a caller's layout and dense scratch. */
#ifndef SBI_LAYERS_TENSOR_H
#define SBI_LAYERS_TENSOR_H

#include "samebits/layers.h"
#include "samebits/reduce.h"
#include "src/frame/check.h"
#include "src/frame/work.h"
#include "src/layers/loops.h"

/* A tensor of a call. It must have the shape of `like`, unless that is null. */
typedef struct {
    const char *name;
    sbi_role role;
    bool optional;
    const sb_tensor *tensor, *like;
} sbi_operand;

/* Outputs come last, and at most SBI_MAX_ARRAYS are present. */
SBI_EXTERN sb_status sbi_check_tensors(const char *function, size_t count,
                                       const sbi_operand *operands);

/* Declares `a`, the call's arguments as this release has them, or returns the failure. */
#define SBI_READ_ARGUMENTS(type, last)                                                             \
    type copy;                                                                                     \
    const type *a = sbi_read_arguments(call->function, "args", arguments,                          \
                                       SBI_SIZE_UP_TO(type, last), sizeof copy, &copy);            \
    if (a == NULL)                                                                                 \
    return SB_ERROR_ARGUMENT

static inline size_t sbi_count_of(const sb_tensor *x)
{
    size_t count = 1;
    for (int axis = 0; axis < x->rank; axis++)
        count *= x->shape[axis];
    return count;
}

static inline sb_tensor sbi_vector_of(const void *data, sb_type type, size_t n)
{
    return sb_tensor_of(data, type, 1, &n);
}

static inline char *sbi_element_of(const sb_tensor *x, int axis, size_t i)
{
    return sbi_at(sbi_view_of(x->data, x->type, x->strides[axis], 0), i, 0);
}

/* `count` of x along an axis. The part of an absent tensor is absent. */
static inline sb_tensor sbi_part_of(sb_tensor x, int axis, size_t first, size_t count)
{
    if (x.rank > 0) {
        x.data = sbi_element_of(&x, axis, first);
        x.shape[axis] = count;
    }
    return x;
}

static inline sb_tensor sbi_swapped(sb_tensor x, int i, int j)
{
    sb_tensor y = x;
    y.shape[i] = x.shape[j], y.strides[i] = x.strides[j];
    y.shape[j] = x.shape[i], y.strides[j] = x.strides[i];
    return y;
}

/* The same elements, in any order and on as few axes as can be. */
SBI_EXTERN sb_tensor sbi_simplest(sb_tensor x);

/* The arithmetic of a call. */
typedef struct {
    size_t variant;
    sb_type type;
    size_t size, lanes;
    const sbi_layer_loops *loops;
} sbi_arithmetic;

SBI_EXTERN sbi_arithmetic sbi_arithmetic_for(size_t variant, sb_type type);

/* Copies a tensor to one of its shape, rounding once if the types differ. */
SBI_EXTERN void sbi_move(const sbi_arithmetic *w, const sb_tensor *to, const sb_tensor *from);

/* Whether x is contiguous, and has the working type. */
SBI_EXTERN bool sbi_is_plain(const sbi_arithmetic *w, const sb_tensor *x);

/* x's elements in order and in the working type: where they are, or else in the buffer. */
SBI_EXTERN void *sbi_read(const sbi_arithmetic *w, const sb_tensor *x, void *buffer);

/* Where to work out y, and then the step that puts it in its place. */
static inline void *sbi_place_for(const sbi_arithmetic *w, const sb_tensor *y, void *buffer)
{
    return sbi_is_plain(w, y) ? y->data : buffer;
}
SBI_EXTERN void sbi_write(const sbi_arithmetic *w, const sb_tensor *y, const void *from);

/* An element of a vector. Reading an absent one gives `otherwise`, and writing it does nothing. */
SBI_EXTERN double sbi_get(const sbi_arithmetic *w, const sb_tensor *x, size_t i, double otherwise);
SBI_EXTERN void sbi_set(const sbi_arithmetic *w, const sb_tensor *x, size_t i, double value);

/* One operation in f64 on numbers of the working type, rounded again, is that operation in it. */
static inline double sbi_narrowed(const sbi_arithmetic *w, double x)
{
    return w->type == SB_F64 ? x : (float)x;
}

static inline void sbi_evaluate(const sbi_arithmetic *w, sbi_step step, size_t n, void *y,
                                const void *a, const void *b, const void *c)
{
    w->loops->evaluate(&step, n, y, a, b != NULL ? b : a, c != NULL ? c : a);
}

static inline sbi_step sbi_step_of(sbi_formula formula, double p)
{
    return (sbi_step){formula, p, 0, 0};
}

static inline sbi_step sbi_scaling(double factor)
{
    return (sbi_step){SBI_AFFINE, 0, factor, -0.0};
}

/* A correctly rounded reduction of dense elements. y is null unless it is SB_DOT. */
SBI_EXTERN double sbi_total(const sbi_arithmetic *w, sb_reduction operation, sb_type result,
                            size_t n, const void *x, const void *y);

/* Shares n lines, which hold this many elements, in multiples of `unit`. Each thread gets scratch.
 */
SBI_EXTERN sb_status sbi_share_lines(sbi_call *call, size_t n, size_t unit, size_t elements,
                                     size_t bytes, sbi_task *task, void *context);

/* The same in two steps, for a call with several passes. */
SBI_EXTERN bool sbi_prepare_lines(sbi_call *call, sbi_small_scratch *small, size_t elements,
                                  size_t bytes);

/* Channels of a batch as dense lines in scratch, each with all its samples and places. Where
 * channels are neighbours in memory, a vector of them moves at a time. */
typedef struct {
    size_t width;         /* lines at a time */
    size_t length, pitch; /* in elements */
} sbi_channel_lines;

SBI_EXTERN sbi_channel_lines sbi_lines_of_channels(const sbi_arithmetic *w, const sb_tensor *x);
SBI_EXTERN void sbi_move_channels(const sbi_arithmetic *w, sbi_channel_lines lines, bool inward,
                                  const sb_tensor *x, size_t first, size_t count, void *scratch);

#endif
