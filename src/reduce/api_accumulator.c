/* The functions of samebits/accumulator.h, but for the saved form. */
#include <errno.h>
#include <stdlib.h>

#include "src/base/guard.h"
#include "src/base/status.h"
#include "src/reduce/checks.h"
#include "src/reduce/plan.h"
#include "src/reduce/state.h"

static sb_status refuse(const char *function, const char *cause)
{
    return sbi_fail(SB_ERROR_ARGUMENT, "%s: %s", function, cause);
}

sb_status sb_accumulator_new(sb_accumulator_kind kind, sb_accumulator **accumulator)
{
    if (accumulator == NULL)
        return refuse(__func__, "accumulator is null");
    if ((unsigned)kind > SB_ACCUMULATE_MOMENTS)
        return refuse(__func__, "kind is unknown");
    int callers_errno = errno;
    sb_accumulator *made = malloc(sizeof *made);
    errno = callers_errno;
    if (made == NULL)
        return sbi_fail(SB_ERROR_MEMORY, "%s: out of memory", __func__);
    made->kind = kind;
    sb_accumulator_reset(made);
    *accumulator = made;
    return SB_OK;
}

void sb_accumulator_free(sb_accumulator *accumulator)
{
    int callers_errno = errno;
    free(accumulator);
    errno = callers_errno;
}

void sb_accumulator_reset(sb_accumulator *accumulator)
{
    if (accumulator == NULL)
        return;
    accumulator->count = 0;
    sbi_exact_clear(&accumulator->sum);
    sbi_exact_clear(&accumulator->squares);
}

sb_accumulator_kind sb_accumulator_kind_of(const sb_accumulator *accumulator)
{
    return accumulator->kind;
}

uint64_t sb_accumulator_count(const sb_accumulator *accumulator)
{
    return accumulator->count;
}

static sb_status check_room(const char *function, const sb_accumulator *accumulator, uint64_t n)
{
    if (n > INT64_MAX - accumulator->count)
        return refuse(function, "the count would pass 2^63 - 1");
    return SB_OK;
}

static sb_status add_chunk(const char *function, sbi_terms terms, sb_accumulator *accumulator,
                           sb_type type, size_t n, const void *x, ptrdiff_t x_stride, const void *y,
                           ptrdiff_t y_stride)
{
    if (accumulator == NULL)
        return refuse(function, "accumulator is null");
    if ((accumulator->kind == SB_ACCUMULATE_DOT) != (terms == SBI_PRODUCTS))
        return refuse(function, "a DOT accumulator takes products, and no other kind does");
    if (!sbi_is_type(type))
        return refuse(function, "type is unknown");
    if (n == 0)
        return SB_OK;
    if (x == NULL || (terms == SBI_PRODUCTS && y == NULL))
        return refuse(function, x == NULL ? "x is null" : "y is null");
    if (!sbi_is_addressable(1, &n, &x_stride, sbi_element_size(type)) ||
        !sbi_is_addressable(1, &n, &y_stride, sbi_element_size(type)))
        return refuse(function, "the chunk is too large to address");
    if (check_room(function, accumulator, n) != SB_OK)
        return SB_ERROR_ARGUMENT;

    sbi_lines line = sbi_one_line(type, n, x, x_stride, y, y_stride);
    bool moments = accumulator->kind == SB_ACCUMULATE_MOMENTS;
    sbi_guard guard;
    sbi_guard_enter(&guard);
    sbi_add_line(&line, terms, &accumulator->sum, moments ? &accumulator->squares : NULL);
    sbi_guard_leave(&guard);
    accumulator->count += n;
    return SB_OK;
}

sb_status sb_accumulator_add(sb_accumulator *accumulator, sb_type type, size_t n, const void *x,
                             ptrdiff_t x_stride)
{
    return add_chunk(__func__, SBI_VALUES, accumulator, type, n, x, x_stride, NULL, 0);
}

sb_status sb_accumulator_add_products(sb_accumulator *accumulator, sb_type type, size_t n,
                                      const void *x, ptrdiff_t x_stride, const void *y,
                                      ptrdiff_t y_stride)
{
    return add_chunk(__func__, SBI_PRODUCTS, accumulator, type, n, x, x_stride, y, y_stride);
}

sb_status sb_accumulator_merge(sb_accumulator *accumulator, const sb_accumulator *other)
{
    if (accumulator == NULL || other == NULL)
        return refuse(__func__, "an accumulator is null");
    if (accumulator->kind != other->kind)
        return refuse(__func__, "the accumulators differ in kind");
    if (check_room(__func__, accumulator, other->count) != SB_OK)
        return SB_ERROR_ARGUMENT;
    accumulator->count += other->count;
    sbi_exact_merge(&accumulator->sum, &other->sum);
    sbi_exact_merge(&accumulator->squares, &other->squares);
    return SB_OK;
}

static bool can_give(sb_accumulator_kind kind, sb_reduction operation)
{
    if (kind == SB_ACCUMULATE_MOMENTS)
        return (unsigned)operation <= SB_STD && operation != SB_DOT;
    if (kind == SB_ACCUMULATE_DOT)
        return operation == SB_DOT;
    return operation == SB_SUM || operation == SB_MEAN;
}

sb_status sb_accumulator_result(const sb_accumulator *accumulator, sb_reduction operation,
                                double correction, sb_type result_type, void *result)
{
    if (accumulator == NULL || result == NULL)
        return refuse(__func__, accumulator == NULL ? "accumulator is null" : "result is null");
    if (!can_give(accumulator->kind, operation))
        return refuse(__func__, "this kind of accumulator cannot give that operation");
    if (!sbi_is_type(result_type))
        return refuse(__func__, "result_type is unknown");
    sbi_goal goal = sbi_goal_of(operation, (int)result_type, accumulator->count, correction);
    if (goal.variance && !sbi_is_finite(&correction))
        return refuse(__func__, "correction is not finite");

    const sbi_exact *sum = goal.terms == SBI_SQUARES ? &accumulator->squares : &accumulator->sum;
    sbi_guard guard;
    sbi_guard_enter(&guard);
    double value = sbi_exact_result(&goal, sum, &accumulator->squares);
    sbi_store_results(1, &value, result_type, result, 0);
    sbi_guard_leave(&guard);
    return SB_OK;
}
