/* The checks of every call's types, structs and arrays. They are inline, so that the axes and
 * arrays that a short call lacks cost it nothing. */
#ifndef SBI_FRAME_CHECK_H
#define SBI_FRAME_CHECK_H

#include "src/base/status.h"
#include "src/frame/arguments.h"
#include "src/frame/view.h"

/* No array has more elements, so scratch of some hundred bytes for each cannot overflow. */
#define SBI_MAX_COUNT (SIZE_MAX >> 12)

enum { SBI_AXES = 4, SBI_MAX_ARRAYS = 8 };

/* An output may be the very array that it replaces: the same data, shape, strides and size. */
typedef enum { SBI_INPUT, SBI_REPLACEABLE, SBI_OUTPUT } sbi_role;

typedef struct {
    const char *name;
    sbi_role role;
    sbi_view view;
    size_t shape[SBI_AXES]; /* batch, planes, rows, columns */
} sbi_array;

/* A contiguous array that the caller may leave out, which makes it an empty one. */
static inline sbi_array sbi_optional(const char *name, sbi_role role, const void *data, int size,
                                     size_t n)
{
    return (sbi_array){name, role, sbi_integers_at(data, size, 0, 1), {1, 1, 1, data ? n : 0}};
}

/* Slow paths, for arrays that are not empty and fit in memory. The first is exact. The second is
 * given two whose spans meet, and knows only those that start together or have no gaps. */
SBI_EXTERN bool sbi_overlaps_itself(sbi_array x);
SBI_EXTERN bool sbi_surely_overlap(sbi_array x, sbi_array y);

SBI_INLINE ptrdiff_t sbi_stride_of(const sbi_array *x, size_t axis)
{
    const ptrdiff_t strides[] = {x->view.batch, x->view.plane, x->view.row, x->view.column};
    return strides[axis];
}

/* Sets the addresses from which and up to which x lies; both are 0 if it is empty. */
SBI_INLINE sb_status sbi_check_array(const char *function, const sbi_array *x, uintptr_t *span)
{
    span[0] = span[1] = 0;
    if (x->shape[0] == 0 || x->shape[1] == 0 || x->shape[2] == 0 || x->shape[3] == 0)
        return SB_OK;
    if (x->view.data == NULL)
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: %s is null", function, x->name);
    size_t count = 1, reach = 1, below = 0;
    bool overflows = false, row_major = true;
    UNROLL(4)
    for (size_t k = 1; k <= SBI_AXES; k++) {
        size_t n = x->shape[SBI_AXES - k], length = 0;
        ptrdiff_t stride = sbi_stride_of(x, SBI_AXES - k);
        row_major &= n == 1 || sbi_magnitude(stride) >= reach;
        overflows = overflows || __builtin_mul_overflow(count, n, &count) ||
                    __builtin_mul_overflow(n - 1, sbi_magnitude(stride), &length) ||
                    __builtin_add_overflow(reach, length, &reach);
        below += stride < 0 ? length : 0;
    }
    if (overflows || count > SBI_MAX_COUNT || reach > PTRDIFF_MAX / sizeof(double))
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: the size of %s overflows", function, x->name);
    if (x->role == SBI_OUTPUT && !row_major && (count > reach || sbi_overlaps_itself(*x)))
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: the strides of %s make its elements overlap",
                        function, x->name);
    span[0] = (uintptr_t)x->view.data - below * (size_t)x->view.size;
    span[1] = span[0] + reach * (size_t)x->view.size;
    return SB_OK;
}

SBI_INLINE bool sbi_replaces(const sbi_array *y, const sbi_array *x)
{
    bool same =
        x->role == SBI_REPLACEABLE && x->view.data == y->view.data && x->view.size == y->view.size;
    UNROLL(4)
    for (size_t k = 0; k < SBI_AXES; k++)
        same = same && x->shape[k] == y->shape[k] &&
               (x->shape[k] == 1 || sbi_stride_of(x, k) == sbi_stride_of(y, k));
    return same;
}

/* Passes over empty arrays. Fails on one that is null or too large to exist, and on an output that
 * overlaps itself or an array listed before it; so outputs come last. */
SBI_INLINE sb_status sbi_check_arrays(const char *function, size_t count, const sbi_array *arrays)
{
    uintptr_t spans[SBI_MAX_ARRAYS][2];
    UNROLL(8)
    for (size_t i = 0; i < count; i++) {
        if (sbi_check_array(function, &arrays[i], spans[i]) != SB_OK)
            return SB_ERROR_ARGUMENT;
        if (arrays[i].role != SBI_OUTPUT || spans[i][1] == 0)
            continue;
        UNROLL(8)
        for (size_t j = 0; j < i; j++)
            if (spans[i][0] < spans[j][1] && spans[j][0] < spans[i][1] &&
                !sbi_replaces(&arrays[i], &arrays[j]) && sbi_surely_overlap(arrays[i], arrays[j]))
                return sbi_fail(SB_ERROR_ARGUMENT, "%s: the output %s overlaps %s", function,
                                arrays[i].name, arrays[j].name);
    }
    return SB_OK;
}

/* A function without a status checks only this, and then writes nothing, or returns NaN. */
static inline sb_status sbi_check_count(const char *function, size_t n)
{
    return n <= SBI_MAX_COUNT ? SB_OK : sbi_refuse(function, "the size of its arrays overflows");
}

static inline sb_status sbi_check_type(const char *function, const char *name, sb_type type)
{
    if ((unsigned)type <= SB_F64)
        return SB_OK;
    return sbi_fail(SB_ERROR_ARGUMENT, "%s: the %s %d is not an sb_type", function, name,
                    (int)type);
}

/* Needs the guard. */
static inline sb_status sbi_check_probability(const char *function, const char *name, double p)
{
    if (p >= 0 && p <= 1)
        return SB_OK;
    return sbi_fail(SB_ERROR_ARGUMENT, "%s: the %s %.17g is not in [0, 1]", function, name, p);
}

/* sbi_read_struct(), with the failure recorded. */
static inline const void *sbi_read_arguments(const char *function, const char *name,
                                             const void *given, size_t first_size, size_t size,
                                             void *copy)
{
    char cause[SBI_CAUSE_BYTES];
    const void *read = given != NULL ? sbi_read_struct(given, first_size, size, copy, cause) : NULL;
    if (read == NULL)
        (void)sbi_fail(SB_ERROR_ARGUMENT, "%s: %s%s", function, name, given ? cause : " is null");
    return read;
}

#endif
