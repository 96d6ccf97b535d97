/* The driver of one contiguous row, which needs no plan. */
#define LANES_DEPTH 1
#include "kernels/reduce/estimate.h"

#include "src/reduce/internal.h"
#include "src/reduce/plan.h"

double sbi_row_result(const sbi_goal *goal, sb_type type, const char *x, const char *y)
{
    const sbi_sum_loops *loops = sbi_sum_loops_for(type);
    size_t n = goal->count;
    size_t count = sbi_least(n, SBI_ROW_BLOCK);
    sbi_estimate sum = loops->row(type, goal->terms, count, x, y);
    sbi_estimate squares = {0, 0, 0};
    if (goal->variance)
        squares = loops->row(type, SBI_SQUARES, count, x, NULL);
    for (size_t i = count; i < n; i += count) {
        size_t offset = i * (size_t)sbi_element_size(type);
        count = sbi_least(n - i, SBI_ROW_BLOCK);
        sbi_estimate more = loops->row(type, goal->terms, count, x + offset, y ? y + offset : NULL);
        add_estimate(&sum.hi, &sum.lo, &sum.error, more.hi, more.lo, more.error);
        if (goal->variance) {
            more = loops->row(type, SBI_SQUARES, count, x + offset, NULL);
            add_estimate(&squares.hi, &squares.lo, &squares.error, more.hi, more.lo, more.error);
        }
    }
    double result = sbi_decisions[sbi_variant()]->one(goal, &sum, &squares);
    if (SBI_LIKELY(!isnan(result)))
        return result;
    sbi_lines line = sbi_one_line(type, n, x, 1, y, y != NULL);
    return sbi_line_result(goal, &line, false);
}

float sbi_row_sum_f32(size_t n, const float *x)
{
    float sum;
    if (n <= SBI_ROW_BLOCK && sbi_sum_loops_for(SB_F32)->plain_sum(SBI_VALUES, n, x, NULL, &sum))
        return sum;
    sbi_goal goal = sbi_goal_of(SB_SUM, SB_F32, n, 0);
    return (float)sbi_row_result(&goal, SB_F32, (const char *)x, NULL);
}

double sbi_row_sum_f64(size_t n, const double *x)
{
    double sum;
    if (n <= SBI_ROW_BLOCK && sbi_sum_loops_for(SB_F64)->plain_sum(SBI_VALUES, n, x, NULL, &sum))
        return sum;
    sbi_goal goal = sbi_goal_of(SB_SUM, SB_F64, n, 0);
    return sbi_row_result(&goal, SB_F64, (const char *)x, NULL);
}

float sbi_row_mean_f32(size_t n, const float *x)
{
    sbi_goal goal = sbi_goal_of(SB_MEAN, SB_F32, n, 0);
    return (float)sbi_row_result(&goal, SB_F32, (const char *)x, NULL);
}

double sbi_row_mean_square_f32(size_t n, const float *x)
{
    sbi_goal goal = sbi_goal_of(SB_MEAN, SBI_LONG_RANGE_F32, n, 0);
    goal.terms = SBI_SQUARES;
    return sbi_row_result(&goal, SB_F32, (const char *)x, NULL);
}
