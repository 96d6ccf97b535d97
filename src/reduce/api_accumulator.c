/* The functions of samebits/accumulator.h, but for the saved form. */
#include "src/base/os.h"
#include "src/frame/check.h"
#include "src/reduce/plan.h"
#include "src/reduce/state.h"

sb_status sb_accumulator_new(sb_accumulator_kind kind, sb_accumulator **accumulator)
{
    if (accumulator == NULL)
        return sbi_refuse(__func__, "accumulator is null");
    if ((unsigned)kind > SB_ACCUMULATE_MOMENTS)
        return sbi_refuse(__func__, "kind is unknown");
    sb_accumulator *made = sbi_allocate(sizeof *made);
    if (made == NULL)
        return sbi_fail(SB_ERROR_MEMORY, "%s: out of memory", __func__);
    made->kind = kind;
    sb_accumulator_reset(made);
    *accumulator = made;
    return SB_OK;
}

void sb_accumulator_free(sb_accumulator *accumulator)
{
    sbi_free(accumulator);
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
        return sbi_refuse(function, "the count would pass 2^63 - 1");
    return SB_OK;
}

typedef struct {
    sb_accumulator *accumulator;
    sbi_terms terms;
    sbi_lines line;
} chunk;

static sb_status add_terms(sbi_call *call, void *arguments)
{
    const chunk *c = arguments;
    sb_accumulator *a = c->accumulator;
    sbi_choose_threads(call, c->line.n, SBI_REDUCE_GRAIN);
    sbi_add_line(call, &c->line, c->terms, &a->sum,
                 a->kind == SB_ACCUMULATE_MOMENTS ? &a->squares : NULL);
    a->count += c->line.n;
    return SB_OK;
}

static sb_status add_chunk(const char *function, sbi_terms terms, sb_accumulator *accumulator,
                           sb_type type, size_t n, const void *x, ptrdiff_t x_stride, const void *y,
                           ptrdiff_t y_stride)
{
    if (accumulator == NULL)
        return sbi_refuse(function, "accumulator is null");
    if ((accumulator->kind == SB_ACCUMULATE_DOT) != (terms == SBI_PRODUCTS))
        return sbi_refuse(function, "a DOT accumulator takes products, and no other kind does");
    chunk c = {accumulator, terms, sbi_one_line(type, n, x, x_stride, y, y_stride)};
    const sbi_array arrays[] = {
        {"x", SBI_INPUT, c.line.x, {1, 1, 1, n}},
        {"y", SBI_INPUT, c.line.y, {1, 1, 1, terms == SBI_PRODUCTS ? n : 0}}};
    if (sbi_check_type(function, "type", type) != SB_OK ||
        sbi_check_arrays(function, SBI_COUNT(arrays), arrays) != SB_OK ||
        check_room(function, accumulator, n) != SB_OK)
        return SB_ERROR_ARGUMENT;
    return sbi_run(function, add_terms, &c);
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
        return sbi_refuse(__func__, "an accumulator is null");
    if (accumulator->kind != other->kind)
        return sbi_refuse(__func__, "the accumulators differ in kind");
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

typedef struct {
    const sb_accumulator *accumulator;
    sbi_goal goal;
    sbi_view result;
} question;

static sb_status answer(sbi_call *call, void *arguments)
{
    const question *q = arguments;
    const sb_accumulator *a = q->accumulator;
    if (q->goal.variance && !isfinite(q->goal.correction))
        return sbi_refuse(call->function, "correction is not finite");
    double value = sbi_exact_result(&q->goal, q->goal.terms == SBI_SQUARES ? &a->squares : &a->sum,
                                    &a->squares);
    sbi_store_results(call->variant, 1, &value, q->result);
    return SB_OK;
}

sb_status sb_accumulator_result(const sb_accumulator *accumulator, sb_reduction operation,
                                double correction, sb_type result_type, void *result)
{
    if (accumulator == NULL || result == NULL)
        return sbi_refuse(__func__, accumulator == NULL ? "accumulator is null" : "result is null");
    if (!can_give(accumulator->kind, operation))
        return sbi_refuse(__func__, "this kind of accumulator cannot give that operation");
    if (sbi_check_type(__func__, "result_type", result_type) != SB_OK)
        return SB_ERROR_ARGUMENT;
    question q = {accumulator,
                  sbi_goal_of(operation, (int)result_type, accumulator->count, correction),
                  sbi_view_of(result, result_type, 0, 1)};
    return sbi_run(__func__, answer, &q);
}
