/* The functions of samebits/reduce.h. */
#include "src/base/guard.h"
#include "src/frame/check.h"
#include "src/reduce/plan.h"

static sb_status check_options(const char *function, const sb_reduce_args *args)
{
    if ((unsigned)args->operation > SB_CUMSUM)
        return sbi_refuse(function, "operation is unknown");
    if (sbi_check_type(function, "type", args->type) != SB_OK ||
        sbi_check_type(function, "result_type", sbi_result_type(args)) != SB_OK)
        return SB_ERROR_ARGUMENT;
    if ((args->operation == SB_MIN || args->operation == SB_MAX) && args->result_type != args->type)
        return sbi_refuse(function, "result_type of a minimum or maximum must be the input's type");
    if ((args->operation == SB_VARIANCE || args->operation == SB_STD) &&
        !isfinite(args->correction))
        return sbi_refuse(function, "correction is not finite");
    return SB_OK;
}

SBI_INLINE sbi_array array_of(const char *name, sbi_role role, const sb_reduce_args *args, size_t n,
                              const void *data, sb_type type, const ptrdiff_t *strides)
{
    sbi_view x = sbi_stacked(sbi_view_of(data, type, strides[1], strides[2]), 0, strides[0]);
    return (sbi_array){name, role, x, {1, args->outer, n, args->inner}};
}

static sb_status reduce(sbi_call *call, void *arguments)
{
    const sb_reduce_args *a = arguments;
    bool scan = a->operation == SB_CUMSUM;
    sb_status status = check_options(call->function, a);
    if (status != SB_OK || a->outer == 0 || a->inner == 0 || (scan && a->n == 0))
        return status;
    if (a->n == 0 && a->operation >= SB_MIN)
        return sbi_refuse(call->function, "n is 0, and no elements have no minimum or maximum");
    const sbi_array arrays[] = {
        array_of("x", scan ? SBI_REPLACEABLE : SBI_INPUT, a, a->n, a->x, a->type, a->x_strides),
        array_of("y", SBI_INPUT, a, a->operation == SB_DOT ? a->n : 0, a->y, a->type, a->y_strides),
        array_of("result", SBI_OUTPUT, a, scan ? a->n : 1, a->result, sbi_result_type(a),
                 a->result_strides)};
    status = sbi_check_arrays(call->function, SBI_COUNT(arrays), arrays);
    if (status == SB_OK)
        sbi_reduce_lines(call, a);
    return status;
}

sb_status sb_reduce(const sb_reduce_args *args)
{
    sb_reduce_args copy;
    args = sbi_read_arguments(__func__, "args", args, SBI_SIZE_UP_TO(sb_reduce_args, correction),
                              sizeof copy, &copy);
    return args != NULL ? sbi_run(__func__, reduce, (void *)args) : SB_ERROR_ARGUMENT;
}

static sb_status reduce_unchecked(sbi_call *call, void *arguments)
{
    sbi_reduce_lines(call, arguments);
    return SB_OK;
}

static SBI_NOINLINE void reduce_long(const char *function, sb_reduction operation, sb_type type,
                                     size_t n, const void *x, const void *y, double correction,
                                     void *result)
{
    sb_reduce_args args = {sizeof args,
                           operation,
                           type,
                           type,
                           .outer = 1,
                           .n = n,
                           .inner = 1,
                           .x = x,
                           .x_strides = {0, 1, 0},
                           .y = y,
                           .y_strides = {0, 1, 0},
                           .result = result,
                           .result_strides = {0, 1, 0},
                           .correction = correction};
    if (sbi_check_count(function, n) == SB_OK)
        (void)sbi_run(function, reduce_unchecked, &args);
}

/* A short row is over in a few dozen nanoseconds, so it goes straight to its loops. */
SBI_INLINE void reduce_row(const char *function, sb_reduction operation, sb_type type, size_t n,
                           const void *x, const void *y, double correction, void *result)
{
    if (SBI_UNLIKELY(n >= 2 * (size_t)SBI_REDUCE_GRAIN)) {
        reduce_long(function, operation, type, n, x, y, correction, result);
        return;
    }
    const sbi_goal goal = sbi_goal_of(operation, (int)type, n, correction);
    size_t variant = sbi_variant();
    sbi_guard guard;
    sbi_guard_enter(&guard, variant);
    if (!sbi_is_plain_sum(&goal, type) ||
        !sbi_sum_loops_for(variant, type)->plain_sum(goal.terms, n, x, y, result)) {
        const sbi_goal copy = goal; /* so that the quickest path stores none */
        double value = sbi_estimate_row(variant, &copy, type, x, y);
        sbi_store_results(variant, 1, &value, sbi_view_of(result, type, 0, 1));
    }
    sbi_guard_leave(&guard);
}

SBI_INLINE float reduce_f32(const char *function, sb_reduction operation, size_t n, const float *x,
                            const float *y, double correction)
{
    float result = NAN;
    reduce_row(function, operation, SB_F32, n, x, y, correction, &result);
    return result;
}

SBI_INLINE double reduce_f64(const char *function, sb_reduction operation, size_t n,
                             const double *x, const double *y, double correction)
{
    double result = NAN;
    reduce_row(function, operation, SB_F64, n, x, y, correction, &result);
    return result;
}

float sb_sum_f32(size_t n, const float *x)
{
    return reduce_f32(__func__, SB_SUM, n, x, NULL, 0);
}

double sb_sum_f64(size_t n, const double *x)
{
    return reduce_f64(__func__, SB_SUM, n, x, NULL, 0);
}

float sb_mean_f32(size_t n, const float *x)
{
    return reduce_f32(__func__, SB_MEAN, n, x, NULL, 0);
}

double sb_mean_f64(size_t n, const double *x)
{
    return reduce_f64(__func__, SB_MEAN, n, x, NULL, 0);
}

float sb_dot_f32(size_t n, const float *x, const float *y)
{
    return reduce_f32(__func__, SB_DOT, n, x, y, 0);
}

double sb_dot_f64(size_t n, const double *x, const double *y)
{
    return reduce_f64(__func__, SB_DOT, n, x, y, 0);
}

float sb_sum_squares_f32(size_t n, const float *x)
{
    return reduce_f32(__func__, SB_SUM_SQUARES, n, x, NULL, 0);
}

double sb_sum_squares_f64(size_t n, const double *x)
{
    return reduce_f64(__func__, SB_SUM_SQUARES, n, x, NULL, 0);
}

float sb_norm_f32(size_t n, const float *x)
{
    return reduce_f32(__func__, SB_NORM, n, x, NULL, 0);
}

double sb_norm_f64(size_t n, const double *x)
{
    return reduce_f64(__func__, SB_NORM, n, x, NULL, 0);
}

float sb_variance_f32(size_t n, const float *x, double correction)
{
    return reduce_f32(__func__, SB_VARIANCE, n, x, NULL, correction);
}

double sb_variance_f64(size_t n, const double *x, double correction)
{
    return reduce_f64(__func__, SB_VARIANCE, n, x, NULL, correction);
}

void sb_cumsum_f32(size_t n, const float *x, float *y)
{
    if (n > 0)
        reduce_long(__func__, SB_CUMSUM, SB_F32, n, x, NULL, 0, y);
}

void sb_cumsum_f64(size_t n, const double *x, double *y)
{
    if (n > 0)
        reduce_long(__func__, SB_CUMSUM, SB_F64, n, x, NULL, 0, y);
}
