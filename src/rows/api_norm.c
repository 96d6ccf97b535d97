/* The public layer_norm and rms_norm. */
#include <stdlib.h>

#include "samebits/rows.h"
#include "src/base/formats.h"
#include "src/base/status.h"
#include "src/base/target.h"
#include "src/rows/arguments.h"
#include "src/rows/loops.h"
#include "src/rows/plan.h"
#include "src/rows/workers.h"

SBI_VARIANT_TABLE(sbi_norm_loop, sbi_norm_f32);

typedef struct {
    sbi_norm_loop *loop;
    sbi_norm_parameters parameters;
    const sb_norm_options *options;
} norm;

static void dense_row(const sbi_row_call *call, size_t row, const void *x, void *y, void *terms)
{
    const norm *job = call->context;
    const sb_norm_options *options = job->options;
    float unwanted = 0;
    (void)terms;
    job->loop(&job->parameters, call->n, x, y,
              options->mean != NULL ? options->mean + row : &unwanted,
              options->rstd != NULL ? options->rstd + row : &unwanted);
}

static bool has_parameters(const sb_norm_options *options)
{
    return options->scale != NULL || options->shift != NULL;
}

static sb_status check(const sbi_row_call *call, const sb_norm_options *options)
{
    sb_status status = sbi_check_row_call(call);
    if (status == SB_OK)
        status = sbi_check_struct(call->caller, "options", options, sizeof *options);
    if (status != SB_OK)
        return status;
    sb_type type = call->x_layout.type;
    if (type == SB_F64)
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: takes f32, f16 or bf16, not f64", call->caller);
    if (has_parameters(options) && options->parameter_type != type &&
        options->parameter_type != SB_F32)
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: parameter_type must be that of x, or SB_F32",
                        call->caller);
    uint32_t eps = sbi_bits_of_f32(options->eps); /* no comparison of floats outside the guard */
    if (eps > UINT32_C(0x7f800000) && eps != UINT32_C(0x80000000))
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: eps is negative or NaN", call->caller);
    if (call->rows > SBI_MAX_COUNT && call->n == 0)
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: the number of rows overflows", call->caller);
    return SB_OK;
}

static const float *widened(size_t n, const void *values, sb_type type, float *memory)
{
    if (values == NULL)
        return NULL;
    sbi_stage_in(1, n, values, (sbi_row_layout){type, 0, 1}, memory, n);
    return memory;
}

static sb_status run(const char *caller, bool centred, sb_type type, size_t rows, size_t n,
                     const void *x, ptrdiff_t x_row_stride, ptrdiff_t x_stride,
                     const sb_norm_options *options, void *y, ptrdiff_t y_row_stride,
                     ptrdiff_t y_stride)
{
    norm job;
    const sbi_row_call call = {
        .caller = caller,
        .rows = rows,
        .n = n,
        .x = x,
        .x_layout = {type, x_row_stride, x_stride},
        .y = y,
        .y_layout = {type, y_row_stride, y_stride},
        .dense_row = dense_row,
        .context = &job,
    };
    sb_status status = check(&call, options);
    if (status != SB_OK || rows == 0 || (n == 0 && options->mean == NULL && options->rstd == NULL))
        return status;
    job = (norm){sbi_norm_f32[sbi_variant()],
                 {centred, options->eps, options->scale, options->shift},
                 options};

    float *memory = NULL;
    if (has_parameters(options) && options->parameter_type != SB_F32) {
        memory = sbi_scratch_block(2 * n, sizeof *memory);
        if (memory == NULL)
            return sbi_fail(SB_ERROR_MEMORY, "%s: no memory to widen %zu parameters", caller, n);
        job.parameters.scale = widened(n, options->scale, type, memory);
        job.parameters.shift = widened(n, options->shift, type, memory + n);
    }
    status = sbi_run_row_call(&call);
    free(memory);
    return status;
}

sb_status sb_layer_norm(sb_type type, size_t rows, size_t n, const void *x, ptrdiff_t x_row_stride,
                        ptrdiff_t x_stride, const sb_norm_options *options, void *y,
                        ptrdiff_t y_row_stride, ptrdiff_t y_stride)
{
    return run(__func__, true, type, rows, n, x, x_row_stride, x_stride, options, y, y_row_stride,
               y_stride);
}

sb_status sb_layer_norm_f32(size_t rows, size_t n, const float *x, ptrdiff_t x_row_stride,
                            const float *scale, const float *shift, float eps, float *y,
                            ptrdiff_t y_row_stride)
{
    const sb_norm_options options = {sizeof options, eps, SB_F32, scale, shift, NULL, NULL};
    return run(__func__, true, SB_F32, rows, n, x, x_row_stride, 1, &options, y, y_row_stride, 1);
}

sb_status sb_rms_norm(sb_type type, size_t rows, size_t n, const void *x, ptrdiff_t x_row_stride,
                      ptrdiff_t x_stride, const sb_norm_options *options, void *y,
                      ptrdiff_t y_row_stride, ptrdiff_t y_stride)
{
    return run(__func__, false, type, rows, n, x, x_row_stride, x_stride, options, y, y_row_stride,
               y_stride);
}

sb_status sb_rms_norm_f32(size_t rows, size_t n, const float *x, ptrdiff_t x_row_stride,
                          const float *scale, float eps, float *y, ptrdiff_t y_row_stride)
{
    const sb_norm_options options = {sizeof options, eps, SB_F32, scale, NULL, NULL, NULL};
    return run(__func__, false, SB_F32, rows, n, x, x_row_stride, 1, &options, y, y_row_stride, 1);
}
