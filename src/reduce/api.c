/* The functions of samebits/reduce.h. */
#include "src/base/guard.h"
#include "src/base/status.h"
#include "src/reduce/checks.h"
#include "src/reduce/plan.h"

static sb_status refuse(const char *name, const char *cause)
{
    return sbi_fail(SB_ERROR_ARGUMENT, "sb_reduce: %s %s", name, cause);
}

static bool gives_indices(const sb_reduce_args *args)
{
    return args->operation == SB_ARGMIN || args->operation == SB_ARGMAX;
}

static sb_status check_options(const sb_reduce_args *args)
{
    if (sbi_check_struct("sb_reduce", "args", args, sizeof *args) != SB_OK)
        return SB_ERROR_ARGUMENT;
    if ((unsigned)args->operation > SB_CUMSUM)
        return refuse("operation", "is unknown");
    if (!sbi_is_type(args->type))
        return refuse("type", "is unknown");
    if (!gives_indices(args) && !sbi_is_type(args->result_type))
        return refuse("result_type", "is unknown");
    if ((args->operation == SB_MIN || args->operation == SB_MAX) && args->result_type != args->type)
        return refuse("result_type", "of a minimum or maximum must be the input's type");
    if ((args->operation == SB_VARIANCE || args->operation == SB_STD) &&
        !sbi_is_finite(&args->correction))
        return refuse("correction", "is not finite");
    return SB_OK;
}

static sb_status check_array(const char *name, const void *array, const size_t *sizes,
                             const ptrdiff_t *strides, ptrdiff_t element_size)
{
    if (array == NULL)
        return refuse(name, "is null");
    if (!sbi_is_addressable(3, sizes, strides, element_size))
        return refuse(name, "is too large to address");
    return SB_OK;
}

/* For a view that has results. */
static sb_status check_arrays(const sb_reduce_args *args)
{
    size_t sizes[] = {args->outer, args->n, args->inner};
    ptrdiff_t size = sbi_element_size(args->type);
    if (args->n == 0 && args->operation >= SB_MIN)
        return refuse("n", "is 0, and no elements have no minimum or maximum");
    if (args->n > 0 && check_array("x", args->x, sizes, args->x_strides, size) != SB_OK)
        return SB_ERROR_ARGUMENT;
    if (args->n > 0 && args->operation == SB_DOT &&
        check_array("y", args->y, sizes, args->y_strides, size) != SB_OK)
        return SB_ERROR_ARGUMENT;

    if (args->operation != SB_CUMSUM)
        sizes[1] = 1;
    for (size_t k = 0; k < SBI_COUNT(sizes); k++) {
        if (sizes[k] > 1 && args->result_strides[k] == 0)
            return refuse("result_strides", "has a 0 along an axis with several results");
    }
    size = gives_indices(args) ? (ptrdiff_t)sizeof(int64_t) : sbi_element_size(args->result_type);
    return check_array("result", args->result, sizes, args->result_strides, size);
}

static void reduce_guarded(const sb_reduce_args *args)
{
    sbi_guard guard;
    sbi_guard_enter(&guard);
    sbi_reduce_view(args);
    sbi_guard_leave(&guard);
}

sb_status sb_reduce(const sb_reduce_args *args)
{
    sb_status status = check_options(args);
    if (status != SB_OK || args->outer == 0 || args->inner == 0 ||
        (args->operation == SB_CUMSUM && args->n == 0))
        return status;
    status = check_arrays(args);
    if (status == SB_OK)
        reduce_guarded(args);
    return status;
}

static SBI_NOINLINE void reduce_as_view(sb_reduction operation, sb_type type, size_t n,
                                        const void *x, const void *y, double correction,
                                        void *result)
{
    sb_reduce_args args = {
        .operation = operation,
        .type = type,
        .result_type = type,
        .outer = 1,
        .n = n,
        .inner = 1,
        .x = x,
        .x_strides = {0, 1, 0},
        .y = y,
        .y_strides = {0, 1, 0},
        .result = result,
        .result_strides = {0, 1, 0},
        .correction = correction,
    };
    reduce_guarded(&args);
}

/* A short row skips the planning that threads need. */
static void reduce_row(sb_reduction operation, sb_type type, size_t n, const void *x, const void *y,
                       double correction, void *result)
{
    if (n > SBI_ROW_BLOCK && sbi_tasks_for(n) > 1) {
        reduce_as_view(operation, type, n, x, y, correction, result);
        return;
    }
    sbi_goal goal = sbi_goal_of(operation, (int)type, n, correction);
    sbi_guard guard;
    sbi_guard_enter(&guard);
    double value = sbi_row_result(&goal, type, x, y);
    sbi_store_results(1, &value, type, result, 0);
    sbi_guard_leave(&guard);
}

/* A short sum is over in a few dozen nanoseconds, so it skips the general rounding too. */
SBI_INLINE bool plain_sum(sb_reduction operation, sb_type type, size_t n, const void *x,
                          const void *y, void *result)
{
    sbi_goal goal = sbi_goal_of(operation, (int)type, n, 0);
    if (goal.variance || goal.divided || goal.rooted || n > SBI_ROW_BLOCK)
        return false;
    sbi_guard guard;
    sbi_guard_enter(&guard);
    bool decided = sbi_sum_loops_for(type)->plain_sum(goal.terms, n, x, y, result);
    sbi_guard_leave(&guard);
    return decided;
}

SBI_INLINE float reduce_f32(sb_reduction operation, size_t n, const float *x, const float *y,
                            double correction)
{
    float result;
    if (!plain_sum(operation, SB_F32, n, x, y, &result))
        reduce_row(operation, SB_F32, n, x, y, correction, &result);
    return result;
}

SBI_INLINE double reduce_f64(sb_reduction operation, size_t n, const double *x, const double *y,
                             double correction)
{
    double result;
    if (!plain_sum(operation, SB_F64, n, x, y, &result))
        reduce_row(operation, SB_F64, n, x, y, correction, &result);
    return result;
}

float sb_sum_f32(size_t n, const float *x)
{
    return reduce_f32(SB_SUM, n, x, NULL, 0);
}

double sb_sum_f64(size_t n, const double *x)
{
    return reduce_f64(SB_SUM, n, x, NULL, 0);
}

float sb_mean_f32(size_t n, const float *x)
{
    return reduce_f32(SB_MEAN, n, x, NULL, 0);
}

double sb_mean_f64(size_t n, const double *x)
{
    return reduce_f64(SB_MEAN, n, x, NULL, 0);
}

float sb_dot_f32(size_t n, const float *x, const float *y)
{
    return reduce_f32(SB_DOT, n, x, y, 0);
}

double sb_dot_f64(size_t n, const double *x, const double *y)
{
    return reduce_f64(SB_DOT, n, x, y, 0);
}

float sb_sum_squares_f32(size_t n, const float *x)
{
    return reduce_f32(SB_SUM_SQUARES, n, x, NULL, 0);
}

double sb_sum_squares_f64(size_t n, const double *x)
{
    return reduce_f64(SB_SUM_SQUARES, n, x, NULL, 0);
}

float sb_norm_f32(size_t n, const float *x)
{
    return reduce_f32(SB_NORM, n, x, NULL, 0);
}

double sb_norm_f64(size_t n, const double *x)
{
    return reduce_f64(SB_NORM, n, x, NULL, 0);
}

float sb_variance_f32(size_t n, const float *x, double correction)
{
    return reduce_f32(SB_VARIANCE, n, x, NULL, correction);
}

double sb_variance_f64(size_t n, const double *x, double correction)
{
    return reduce_f64(SB_VARIANCE, n, x, NULL, correction);
}

void sb_cumsum_f32(size_t n, const float *x, float *y)
{
    if (n > 0)
        reduce_as_view(SB_CUMSUM, SB_F32, n, x, NULL, 0, y);
}

void sb_cumsum_f64(size_t n, const double *x, double *y)
{
    if (n > 0)
        reduce_as_view(SB_CUMSUM, SB_F64, n, x, NULL, 0, y);
}
