/* Runs an element-wise kernel over contiguous or strided arrays. */
#include "src/elementwise/plan.h"

#include "src/base/guard.h"
#include "src/frame/check.h"
#include "src/frame/work.h"

enum {
    CHUNK = 256,   /* strided elements pass through buffers of this many, into the same loop */
    GRAIN = 16384, /* some microseconds of the quickest kernel */
    LEAST_SHARED = 4 * GRAIN
};

typedef struct {
    const sbi_kernel *kernel;
    size_t n;
    sbi_view a, b, y;
} request;

/* A broadcast value is still in the buffer from the first chunk. */
SBI_INLINE const void *dense_input(size_t variant, sbi_view x, size_t first, size_t n, bool again,
                                   void *buffer)
{
    if (x.data != NULL && x.column == 0 && again)
        return buffer;
    return sbi_dense_row(variant, n, sbi_from(x, 0, first), x.type, buffer);
}

SBI_INLINE void map_chunks(size_t variant, const request *r, size_t first, size_t count,
                           size_t chunk)
{
    sbi_loop *loop = r->kernel->loops[variant];
    bool direct = r->y.column == 1;
    double buffers[3][CHUNK] SBI_ALIGNED;
    for (size_t i = first; i < first + count; i += chunk) {
        size_t n = sbi_least(first + count - i, chunk);
        char *y = sbi_at(r->y, 0, i);
        loop(n, dense_input(variant, r->a, i, n, i > first, buffers[0]),
             dense_input(variant, r->b, i, n, i > first, buffers[1]),
             direct ? y : (char *)buffers[2]);
        if (!direct)
            sbi_copy_run(r->y.size, n, y, r->y.column, buffers[2], 1);
    }
}

static void map_piece(void *context, const sbi_call *worker, size_t first, size_t count)
{
    const request *r = context;
    bool contiguous = r->y.column == 1 && r->a.column == 1 && (!r->b.data || r->b.column == 1);
    map_chunks(worker->variant, r, first, count, contiguous ? count : CHUNK);
}

static sb_status map_all(sbi_call *call, void *arguments)
{
    const request *r = arguments;
    if (r->n >= LEAST_SHARED)
        sbi_choose_threads(call, r->n, GRAIN);
    /* A piece costs nothing to start, and short ones let a late thread catch up. */
    size_t piece = sbi_piece_size(call, r->n, r->n, CHUNK);
    sbi_share(call, r->n, call->threads > 1 ? sbi_least(piece, LEAST_SHARED) : piece, map_piece,
              arguments);
    return SB_OK;
}

SBI_INLINE request request_of(const sb_kernel *kernel, size_t n, const void *a, ptrdiff_t a_stride,
                              const void *b, ptrdiff_t b_stride, void *y, ptrdiff_t y_stride)
{
    return (request){(const sbi_kernel *)kernel, n, sbi_view_of(a, kernel->input_type, 0, a_stride),
                     sbi_view_of(b, kernel->input_type, 0, b_stride),
                     sbi_view_of(y, kernel->output_type, 0, y_stride)};
}

static SBI_NOINLINE void map_long(const sb_kernel *kernel, size_t n, const void *a, const void *b,
                                  void *y)
{
    request r = request_of(kernel, n, a, 1, b, b != NULL, y, 1);
    if (sbi_check_count(kernel->name, n) == SB_OK)
        (void)sbi_run(kernel->name, map_all, &r);
}

/* Up to here, elements one by one are quicker than a partly filled vector. */
SBI_INLINE size_t variant_for(const sb_kernel *kernel, size_t n)
{
    return n <= (kernel->input_type == SB_F64 ? 4 : 2) ? sbi_one_lane_variant() : sbi_variant();
}

/* A short call is over in a few nanoseconds, so it goes straight to its loop. */
void sbi_map(const sbi_kernel *kernel, size_t n, const void *a, const void *b, void *y)
{
    if (SBI_LIKELY(n > 0 && n < LEAST_SHARED)) {
        size_t variant = variant_for(&kernel->about, n);
        sbi_guard guard;
        sbi_guard_enter(&guard, variant);
        kernel->loops[variant](n, a, b, y);
        sbi_guard_leave(&guard);
    } else if (n > 0) {
        map_long(&kernel->about, n, a, b, y);
    }
}

SBI_INLINE sb_status check(const char *function, int arity, const request *r)
{
    const sbi_array arrays[] = {{arity == 1 ? "x" : "a", SBI_REPLACEABLE, r->a, {1, 1, 1, r->n}},
                                {"b", SBI_REPLACEABLE, r->b, {1, 1, 1, arity == 2 ? r->n : 0}},
                                {"y", SBI_OUTPUT, r->y, {1, 1, 1, r->n}}};
    return sbi_check_arrays(function, SBI_COUNT(arrays), arrays);
}

SBI_INLINE sb_status apply(const char *function, int arity, const sb_kernel *kernel, size_t n,
                           const void *a, ptrdiff_t a_stride, const void *b, ptrdiff_t b_stride,
                           void *y, ptrdiff_t y_stride)
{
    if (kernel == NULL)
        return sbi_refuse(function, "the kernel is null");
    if (kernel->arity != arity)
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: %s takes %s", function, kernel->name,
                        arity == 1 ? "two inputs; use sb_apply2" : "one input; use sb_apply");
    if (n < LEAST_SHARED && a_stride == 1 && (arity == 1 || b_stride == 1) && y_stride == 1) {
        /* With these constants, most of the check folds away. */
        const request r = request_of(kernel, n, a, 1, b, arity == 2, y, 1);
        if (check(function, arity, &r) != SB_OK)
            return SB_ERROR_ARGUMENT;
        sbi_map(r.kernel, n, a, b, y);
        return SB_OK;
    }
    const request r = request_of(kernel, n, a, a_stride, b, b_stride, y, y_stride);
    if (check(function, arity, &r) != SB_OK)
        return SB_ERROR_ARGUMENT;
    if (n > CHUNK)
        return sbi_run(function, map_all, &(request){r.kernel, n, r.a, r.b, r.y});
    size_t variant = variant_for(kernel, n);
    sbi_guard guard;
    sbi_guard_enter(&guard, variant);
    map_chunks(variant, &r, 0, n, CHUNK);
    sbi_guard_leave(&guard);
    return SB_OK;
}

sb_status sb_apply(const sb_kernel *kernel, size_t n, const void *x, ptrdiff_t x_stride, void *y,
                   ptrdiff_t y_stride)
{
    return apply(__func__, 1, kernel, n, x, x_stride, NULL, 0, y, y_stride);
}

sb_status sb_apply2(const sb_kernel *kernel, size_t n, const void *a, ptrdiff_t a_stride,
                    const void *b, ptrdiff_t b_stride, void *y, ptrdiff_t y_stride)
{
    return apply(__func__, 2, kernel, n, a, a_stride, b, b_stride, y, y_stride);
}
