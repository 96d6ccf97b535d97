/* Runs an element-wise kernel over contiguous or strided arrays. */
#include "src/elementwise/plan.h"

#include <string.h>

#include "src/base/guard.h"
#include "src/base/status.h"
#include "src/base/threads.h"
#include "src/frame/arguments.h"

static inline void map_contiguous(const sbi_kernel *kernel, size_t n, const void *a, const void *b,
                                  void *y)
{
    sbi_guard guard;
    sbi_guard_enter(&guard);
    kernel->loops[sbi_variant()](n, a, b, y);
    sbi_guard_leave(&guard);
}

/* Strided elements pass through contiguous buffers of this many, so they meet the same loop. */
enum { CHUNK = 256 };

typedef struct {
    const char *start;
    ptrdiff_t stride;
} strided_input;

SBI_INLINE void copy_each(size_t n, size_t size, char *to, ptrdiff_t to_stride, const char *from,
                          ptrdiff_t from_stride)
{
#pragma GCC unroll 4
    for (ptrdiff_t i = 0; i < (ptrdiff_t)n; i++)
        memcpy(to + i * to_stride * (ptrdiff_t)size, from + i * from_stride * (ptrdiff_t)size,
               size);
}

static void copy_strided(size_t n, size_t size, char *to, ptrdiff_t to_stride, const char *from,
                         ptrdiff_t from_stride)
{
    /* A constant size makes each copy one move. */
    if (size == 2)
        copy_each(n, 2, to, to_stride, from, from_stride);
    else if (size == 4)
        copy_each(n, 4, to, to_stride, from, from_stride);
    else
        copy_each(n, 8, to, to_stride, from, from_stride);
}

/* Elements first .. first + n of the input, contiguous: in place if they are, else in the buffer.
 */
static const char *contiguous_input(strided_input x, size_t first, size_t n, size_t size,
                                    char *buffer)
{
    if (x.start == NULL)
        return NULL;
    const char *from = x.start + (ptrdiff_t)first * x.stride * (ptrdiff_t)size;
    if (x.stride == 1)
        return from;
    if (x.stride != 0 || first == 0) /* a broadcast value is still there from the first chunk */
        copy_strided(n, size, buffer, 1, from, x.stride);
    return buffer;
}

static void map_strided(const sbi_kernel *kernel, size_t n, strided_input a, strided_input b,
                        char *y, ptrdiff_t y_stride)
{
    size_t in_size = sb_type_size(kernel->about.input_type);
    size_t out_size = sb_type_size(kernel->about.output_type);
    char buffers[3][CHUNK * sizeof(double)] SBI_ALIGNED;

    sbi_guard guard;
    sbi_guard_enter(&guard);
    sbi_loop *loop = kernel->loops[sbi_variant()];
    for (size_t first = 0; first < n; first += CHUNK) {
        size_t count = n - first < CHUNK ? n - first : CHUNK;
        char *to = y + (ptrdiff_t)first * y_stride * (ptrdiff_t)out_size;
        loop(count, contiguous_input(a, first, count, in_size, buffers[0]),
             contiguous_input(b, first, count, in_size, buffers[1]),
             y_stride == 1 ? to : buffers[2]);
        if (y_stride != 1)
            copy_strided(count, out_size, to, y_stride, buffers[2], 1);
    }
    sbi_guard_leave(&guard);
}

static void map_alone(const sbi_kernel *kernel, size_t n, strided_input a, strided_input b, char *y,
                      ptrdiff_t y_stride)
{
    if (a.stride == 1 && b.stride == 1 && y_stride == 1)
        map_contiguous(kernel, n, a.start, b.start, y);
    else
        map_strided(kernel, n, a, b, y, y_stride);
}

/* A thread takes at least PIECE elements at a time, which is some microseconds of the quickest
 * kernel. Long arrays get longer pieces, which suit the prefetcher. */
enum { PIECE = 16384, LEAST_SHARED = 4 * PIECE, PIECES_PER_THREAD = 8 };

typedef struct {
    const sbi_kernel *kernel;
    size_t n;
    strided_input a;
    strided_input b;
    char *y;
    ptrdiff_t y_stride;
    size_t piece;
} shared_map;

static strided_input skip(strided_input x, size_t elements, sb_type type)
{
    if (x.start != NULL)
        x.start += (ptrdiff_t)elements * x.stride * (ptrdiff_t)sb_type_size(type);
    return x;
}

static void map_piece(void *context, size_t index)
{
    const shared_map *map = context;
    const sb_kernel *about = &map->kernel->about;
    size_t first = index * map->piece;
    size_t count = map->n - first < map->piece ? map->n - first : map->piece;
    ptrdiff_t y_step = map->y_stride * (ptrdiff_t)sb_type_size(about->output_type);
    map_alone(map->kernel, count, skip(map->a, first, about->input_type),
              skip(map->b, first, about->input_type), map->y + (ptrdiff_t)first * y_step,
              map->y_stride);
}

static SBI_NOINLINE void map_large(const sbi_kernel *kernel, size_t n, strided_input a,
                                   strided_input b, void *y, ptrdiff_t y_stride)
{
    size_t threads = sbi_thread_count();
    size_t piece = threads == 1 ? n : (n / (threads * PIECES_PER_THREAD * PIECE) + 1) * PIECE;
    shared_map map = {kernel, n, a, b, y, y_stride, piece};
    sbi_parallel((n - 1) / piece + 1, map_piece, &map);
}

void sbi_map(const sbi_kernel *kernel, size_t n, const void *a, const void *b, void *y)
{
    if (SBI_LIKELY(n > 0 && n < LEAST_SHARED))
        map_contiguous(kernel, n, a, b, y);
    else if (n > 0)
        map_large(kernel, n, (strided_input){a, 1}, (strided_input){b, 1}, y, 1);
}

static sb_status apply(int arity, const sb_kernel *kernel, size_t n, strided_input a,
                       strided_input b, void *y, ptrdiff_t y_stride)
{
    const char *caller = arity == 1 ? "sb_apply" : "sb_apply2";
    if (kernel == NULL)
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: the kernel is null", caller);
    if (kernel->arity != arity)
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: %s takes %s", caller, kernel->name,
                        arity == 1 ? "two inputs; use sb_apply2" : "one input; use sb_apply");
    if (n == 0)
        return SB_OK;
    if (a.start == NULL || (arity == 2 && b.start == NULL) || y == NULL)
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: the %s array is null, with n = %zu", caller,
                        y == NULL ? "output" : "input", n);
    if (y_stride == 0 && n > 1)
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: the output stride is 0, with n = %zu", caller, n);
    if (!sbi_is_addressable(1, &n, &a.stride, sb_type_size(kernel->input_type)) ||
        !sbi_is_addressable(1, &n, &b.stride, sb_type_size(kernel->input_type)) ||
        !sbi_is_addressable(1, &n, &y_stride, sb_type_size(kernel->output_type)))
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: n = %zu times a stride overflows", caller, n);

    if (n < LEAST_SHARED)
        map_alone((const sbi_kernel *)kernel, n, a, b, y, y_stride);
    else
        map_large((const sbi_kernel *)kernel, n, a, b, y, y_stride);
    return SB_OK;
}

sb_status sb_apply(const sb_kernel *kernel, size_t n, const void *x, ptrdiff_t x_stride, void *y,
                   ptrdiff_t y_stride)
{
    return apply(1, kernel, n, (strided_input){x, x_stride}, (strided_input){NULL, 1}, y, y_stride);
}

sb_status sb_apply2(const sb_kernel *kernel, size_t n, const void *a, ptrdiff_t a_stride,
                    const void *b, ptrdiff_t b_stride, void *y, ptrdiff_t y_stride)
{
    return apply(2, kernel, n, (strided_input){a, a_stride}, (strided_input){b, b_stride}, y,
                 y_stride);
}
