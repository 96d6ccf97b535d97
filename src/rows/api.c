/* The functions of samebits/rows.h. */
#include "src/frame/check.h"
#include "src/rows/plan.h"

static sb_status softmax(sbi_call *call, void *arguments)
{
    const sbi_rows *r = arguments;
    const sbi_array arrays[] = {{"x",
                                 r->recipe == SBI_LOGSUMEXP ? SBI_INPUT : SBI_REPLACEABLE,
                                 r->x,
                                 {1, 1, r->rows, r->n}},
                                {"y", SBI_OUTPUT, r->y, {1, 1, r->rows, sbi_output_length(r)}}};
    if (sbi_check_type(call->function, "type", r->x.type) != SB_OK ||
        sbi_check_arrays(call->function, SBI_COUNT(arrays), arrays) != SB_OK)
        return SB_ERROR_ARGUMENT;
    return r->rows == 0 || sbi_output_length(r) == 0 ? SB_OK : sbi_run_rows(call, r, NULL);
}

static sb_status norm(sbi_call *call, void *arguments)
{
    const sbi_rows *r = arguments;
    sb_norm_options copy;
    const sb_norm_options *o =
        sbi_read_arguments(call->function, "options", r->options,
                           SBI_SIZE_UP_TO(sb_norm_options, rstd), sizeof copy, &copy);
    if (o == NULL || sbi_check_type(call->function, "type", r->x.type) != SB_OK)
        return SB_ERROR_ARGUMENT;
    if (r->x.type == SB_F64)
        return sbi_refuse(call->function, "takes f32, f16 or bf16, not f64");
    if ((o->scale != NULL || o->shift != NULL) && o->parameter_type != r->x.type &&
        o->parameter_type != SB_F32)
        return sbi_refuse(call->function, "parameter_type must be that of x, or SB_F32");
    if (!(o->eps >= 0))
        return sbi_refuse(call->function, "eps is negative or NaN");
    if (r->rows == 0 || (r->n == 0 && o->mean == NULL && o->rstd == NULL))
        return SB_OK;

    int size = (int)sbi_element_size(o->parameter_type);
    const sbi_array arrays[] = {{"x", SBI_REPLACEABLE, r->x, {1, 1, r->rows, r->n}},
                                sbi_optional("scale", SBI_INPUT, o->scale, size, r->n),
                                sbi_optional("shift", SBI_INPUT, o->shift, size, r->n),
                                {"y", SBI_OUTPUT, r->y, {1, 1, r->rows, r->n}},
                                sbi_optional("mean", SBI_OUTPUT, o->mean, sizeof(float), r->rows),
                                sbi_optional("rstd", SBI_OUTPUT, o->rstd, sizeof(float), r->rows)};
    sb_status status = sbi_check_arrays(call->function, SBI_COUNT(arrays), arrays);
    return status != SB_OK ? status : sbi_run_rows(call, r, o);
}

SBI_INLINE sb_status run(const char *function, sbi_row_recipe recipe,
                         const sb_norm_options *options, sb_type type, size_t rows, size_t n,
                         const void *x, ptrdiff_t x_row_stride, ptrdiff_t x_stride, void *y,
                         ptrdiff_t y_row_stride, ptrdiff_t y_stride)
{
    sbi_rows r = {recipe,
                  rows,
                  n,
                  sbi_view_of(x, type, x_row_stride, x_stride),
                  sbi_view_of(y, type, y_row_stride, y_stride),
                  options};
    return sbi_run(function, recipe == SBI_LAYER_NORM || recipe == SBI_RMS_NORM ? norm : softmax,
                   &r);
}

sb_status sb_softmax(sb_type type, size_t rows, size_t n, const void *x, ptrdiff_t x_row_stride,
                     ptrdiff_t x_stride, void *y, ptrdiff_t y_row_stride, ptrdiff_t y_stride)
{
    return run(__func__, SBI_SOFTMAX, NULL, type, rows, n, x, x_row_stride, x_stride, y,
               y_row_stride, y_stride);
}

sb_status sb_softmax_f32(size_t rows, size_t n, const float *x, ptrdiff_t x_row_stride, float *y,
                         ptrdiff_t y_row_stride)
{
    return run(__func__, SBI_SOFTMAX, NULL, SB_F32, rows, n, x, x_row_stride, 1, y, y_row_stride,
               1);
}

sb_status sb_softmax_f64(size_t rows, size_t n, const double *x, ptrdiff_t x_row_stride, double *y,
                         ptrdiff_t y_row_stride)
{
    return run(__func__, SBI_SOFTMAX, NULL, SB_F64, rows, n, x, x_row_stride, 1, y, y_row_stride,
               1);
}

sb_status sb_log_softmax(sb_type type, size_t rows, size_t n, const void *x, ptrdiff_t x_row_stride,
                         ptrdiff_t x_stride, void *y, ptrdiff_t y_row_stride, ptrdiff_t y_stride)
{
    return run(__func__, SBI_LOG_SOFTMAX, NULL, type, rows, n, x, x_row_stride, x_stride, y,
               y_row_stride, y_stride);
}

sb_status sb_log_softmax_f32(size_t rows, size_t n, const float *x, ptrdiff_t x_row_stride,
                             float *y, ptrdiff_t y_row_stride)
{
    return run(__func__, SBI_LOG_SOFTMAX, NULL, SB_F32, rows, n, x, x_row_stride, 1, y,
               y_row_stride, 1);
}

sb_status sb_log_softmax_f64(size_t rows, size_t n, const double *x, ptrdiff_t x_row_stride,
                             double *y, ptrdiff_t y_row_stride)
{
    return run(__func__, SBI_LOG_SOFTMAX, NULL, SB_F64, rows, n, x, x_row_stride, 1, y,
               y_row_stride, 1);
}

sb_status sb_logsumexp(sb_type type, size_t rows, size_t n, const void *x, ptrdiff_t x_row_stride,
                       ptrdiff_t x_stride, void *y, ptrdiff_t y_stride)
{
    return run(__func__, SBI_LOGSUMEXP, NULL, type, rows, n, x, x_row_stride, x_stride, y, y_stride,
               1);
}

sb_status sb_logsumexp_f32(size_t rows, size_t n, const float *x, ptrdiff_t x_row_stride, float *y)
{
    return run(__func__, SBI_LOGSUMEXP, NULL, SB_F32, rows, n, x, x_row_stride, 1, y, 1, 1);
}

sb_status sb_logsumexp_f64(size_t rows, size_t n, const double *x, ptrdiff_t x_row_stride,
                           double *y)
{
    return run(__func__, SBI_LOGSUMEXP, NULL, SB_F64, rows, n, x, x_row_stride, 1, y, 1, 1);
}

sb_status sb_layer_norm(sb_type type, size_t rows, size_t n, const void *x, ptrdiff_t x_row_stride,
                        ptrdiff_t x_stride, const sb_norm_options *options, void *y,
                        ptrdiff_t y_row_stride, ptrdiff_t y_stride)
{
    return run(__func__, SBI_LAYER_NORM, options, type, rows, n, x, x_row_stride, x_stride, y,
               y_row_stride, y_stride);
}

sb_status sb_layer_norm_f32(size_t rows, size_t n, const float *x, ptrdiff_t x_row_stride,
                            const float *scale, const float *shift, float eps, float *y,
                            ptrdiff_t y_row_stride)
{
    const sb_norm_options options = {sizeof options, eps, SB_F32, .scale = scale, .shift = shift};
    return run(__func__, SBI_LAYER_NORM, &options, SB_F32, rows, n, x, x_row_stride, 1, y,
               y_row_stride, 1);
}

sb_status sb_rms_norm(sb_type type, size_t rows, size_t n, const void *x, ptrdiff_t x_row_stride,
                      ptrdiff_t x_stride, const sb_norm_options *options, void *y,
                      ptrdiff_t y_row_stride, ptrdiff_t y_stride)
{
    return run(__func__, SBI_RMS_NORM, options, type, rows, n, x, x_row_stride, x_stride, y,
               y_row_stride, y_stride);
}

sb_status sb_rms_norm_f32(size_t rows, size_t n, const float *x, ptrdiff_t x_row_stride,
                          const float *scale, float eps, float *y, ptrdiff_t y_row_stride)
{
    const sb_norm_options options = {sizeof options, eps, SB_F32, .scale = scale};
    return run(__func__, SBI_RMS_NORM, &options, SB_F32, rows, n, x, x_row_stride, 1, y,
               y_row_stride, 1);
}
