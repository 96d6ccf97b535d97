/* One contiguous row, which needs no plan. */
#define LANES_DEPTH 1
#include "kernels/reduce/survey.h"

#include "src/reduce/plan.h"

static SBI_NOINLINE double open_result(size_t variant, const sbi_goal *goal, const sbi_lines *line,
                                       sbi_estimate sum)
{
    if (line->n > 0 && needs_survey(goal, line->x.type)) {
        sbi_lines read = *line;
        sbi_terms terms = sbi_prepare_survey(goal, &read);
        sum = sbi_surveys[variant]->row(read.x.type, terms, read.n, read.x.data, read.y.data);
    }
    if (line->n > 0 && is_settled(sum.hi, sum.lo, sum.error))
        return settled_result(sum.hi, goal);
    const sbi_call alone = sbi_call_of(NULL, variant);
    return sbi_line_result(&alone, goal, line);
}

double sbi_estimate_row(size_t variant, const sbi_goal *goal, sb_type type, const void *x,
                        const void *y)
{
    const sbi_sum_loops *loops = sbi_sum_loops_for(variant, type);
    size_t n = goal->count;
    sbi_lines line = sbi_one_line(type, n, x, 1, y, 1);
    size_t count = sbi_least(n, SBI_ROW_BLOCK);
    sbi_estimate sum = loops->row(type, goal->terms, count, x, y);
    sbi_estimate squares = {0, 0, 0};
    if (goal->variance)
        squares = loops->row(type, SBI_SQUARES, count, x, NULL);
    for (size_t i = count; i < n; i += count) {
        count = sbi_least(n - i, SBI_ROW_BLOCK);
        sbi_estimate more =
            loops->row(type, goal->terms, count, sbi_at(line.x, 0, i), sbi_at(line.y, 0, i));
        add_estimate(&sum.hi, &sum.lo, &sum.error, more.hi, more.lo, more.error);
        if (goal->variance) {
            more = loops->row(type, SBI_SQUARES, count, sbi_at(line.x, 0, i), NULL);
            add_estimate(&squares.hi, &squares.lo, &squares.error, more.hi, more.lo, more.error);
        }
    }
    double result = sbi_decisions[variant]->one(goal, &sum, &squares);
    if (SBI_LIKELY(!isnan(result)))
        return result;
    return open_result(variant, goal, &(sbi_lines){n, 1, line.x, line.y}, sum);
}

double sbi_reduce_row(size_t variant, const sbi_goal *goal, sb_type type, const void *x,
                      const void *y)
{
    double result = 0;
    if (type == SB_F64 && sbi_is_plain_sum(goal, type) &&
        sbi_wide_sums[variant]->plain_sum(goal->terms, goal->count, x, y, &result))
        return result;
    return sbi_estimate_row(variant, goal, type, x, y);
}

double sbi_reduce_runs(size_t variant, const sbi_goal *goal, sb_type type, sbi_filler *fill,
                       void *context)
{
    double run[2048];
    if (goal->count <= SBI_COUNT(run)) {
        fill(context, 0, goal->count, run);
        return sbi_reduce_row(variant, goal, type, run, NULL);
    }
    const sbi_call alone = sbi_call_of(NULL, variant);
    sbi_exact sum;
    sbi_exact_clear(&sum);
    for (size_t i = 0; i < goal->count; i += SBI_COUNT(run)) {
        sbi_lines line =
            sbi_one_line(type, sbi_least(goal->count - i, SBI_COUNT(run)), run, 1, NULL, 1);
        fill(context, i, line.n, run);
        sbi_add_line(&alone, &line, goal->terms, &sum, NULL);
    }
    return sbi_exact_result(goal, &sum, NULL);
}
