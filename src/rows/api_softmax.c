/* The public softmax, log_softmax and logsumexp. */
#include "samebits/rows.h"
#include "src/base/target.h"
#include "src/rows/loops.h"
#include "src/rows/plan.h"

SBI_VARIANT_TABLE(const sbi_softmax_loops, sbi_softmax_f32);
SBI_VARIANT_TABLE(const sbi_softmax_loops, sbi_softmax_f64);

typedef enum { SOFTMAX, LOG_SOFTMAX, LOGSUMEXP } recipe;

static void dense_row(const sbi_row_call *call, size_t row, const void *x, void *y, void *terms)
{
    const sbi_softmax_loops *loops = call->context;
    (void)row;
    if (call->reduces)
        loops->logsumexp(call->n, x, y, terms);
    else if (call->needs_terms)
        loops->log_softmax(call->n, x, y, terms);
    else
        (void)loops->softmax(call->n, x, y);
}

static sb_status run(const char *caller, recipe which, sb_type type, size_t rows, size_t n,
                     const void *x, ptrdiff_t x_row_stride, ptrdiff_t x_stride, void *y,
                     ptrdiff_t y_row_stride, ptrdiff_t y_stride)
{
    const sbi_row_call call = {
        .caller = caller,
        .rows = rows,
        .n = n,
        .x = x,
        .x_layout = {type, x_row_stride, x_stride},
        .y = y,
        .y_layout = {type, y_row_stride, y_stride},
        .reduces = which == LOGSUMEXP,
        .needs_terms = which != SOFTMAX,
        .dense_row = dense_row,
        .context = (type == SB_F64 ? sbi_softmax_f64 : sbi_softmax_f32)[sbi_variant()],
    };
    sb_status status = sbi_check_row_call(&call);
    if (status != SB_OK || (n == 0 && !call.reduces))
        return status;
    return sbi_run_row_call(&call);
}

sb_status sb_softmax(sb_type type, size_t rows, size_t n, const void *x, ptrdiff_t x_row_stride,
                     ptrdiff_t x_stride, void *y, ptrdiff_t y_row_stride, ptrdiff_t y_stride)
{
    return run(__func__, SOFTMAX, type, rows, n, x, x_row_stride, x_stride, y, y_row_stride,
               y_stride);
}

sb_status sb_softmax_f32(size_t rows, size_t n, const float *x, ptrdiff_t x_row_stride, float *y,
                         ptrdiff_t y_row_stride)
{
    return run(__func__, SOFTMAX, SB_F32, rows, n, x, x_row_stride, 1, y, y_row_stride, 1);
}

sb_status sb_softmax_f64(size_t rows, size_t n, const double *x, ptrdiff_t x_row_stride, double *y,
                         ptrdiff_t y_row_stride)
{
    return run(__func__, SOFTMAX, SB_F64, rows, n, x, x_row_stride, 1, y, y_row_stride, 1);
}

sb_status sb_log_softmax(sb_type type, size_t rows, size_t n, const void *x, ptrdiff_t x_row_stride,
                         ptrdiff_t x_stride, void *y, ptrdiff_t y_row_stride, ptrdiff_t y_stride)
{
    return run(__func__, LOG_SOFTMAX, type, rows, n, x, x_row_stride, x_stride, y, y_row_stride,
               y_stride);
}

sb_status sb_log_softmax_f32(size_t rows, size_t n, const float *x, ptrdiff_t x_row_stride,
                             float *y, ptrdiff_t y_row_stride)
{
    return run(__func__, LOG_SOFTMAX, SB_F32, rows, n, x, x_row_stride, 1, y, y_row_stride, 1);
}

sb_status sb_log_softmax_f64(size_t rows, size_t n, const double *x, ptrdiff_t x_row_stride,
                             double *y, ptrdiff_t y_row_stride)
{
    return run(__func__, LOG_SOFTMAX, SB_F64, rows, n, x, x_row_stride, 1, y, y_row_stride, 1);
}

sb_status sb_logsumexp(sb_type type, size_t rows, size_t n, const void *x, ptrdiff_t x_row_stride,
                       ptrdiff_t x_stride, void *y, ptrdiff_t y_stride)
{
    return run(__func__, LOGSUMEXP, type, rows, n, x, x_row_stride, x_stride, y, y_stride, 1);
}

sb_status sb_logsumexp_f32(size_t rows, size_t n, const float *x, ptrdiff_t x_row_stride, float *y)
{
    return run(__func__, LOGSUMEXP, SB_F32, rows, n, x, x_row_stride, 1, y, 1, 1);
}

sb_status sb_logsumexp_f64(size_t rows, size_t n, const double *x, ptrdiff_t x_row_stride,
                           double *y)
{
    return run(__func__, LOGSUMEXP, SB_F64, rows, n, x, x_row_stride, 1, y, 1, 1);
}
