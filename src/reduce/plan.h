/* The drivers of reductions. All run inside a guard, and may use threads unless they say not. */
#ifndef SBI_REDUCE_PLAN_H
#define SBI_REDUCE_PLAN_H

#include "src/reduce/loops.h"

SBI_VARIANT_TABLE(const sbi_sum_loops, sbi_narrow_sums);
SBI_VARIANT_TABLE(const sbi_sum_loops, sbi_wide_sums);
SBI_VARIANT_TABLE(const sbi_decision_loops, sbi_decisions);
SBI_VARIANT_TABLE(const sbi_exact_loops, sbi_exact_rows);
SBI_VARIANT_TABLE(const sbi_scan_loops, sbi_scans);
SBI_VARIANT_TABLE(const sbi_extreme_loops, sbi_extremes);

static inline const sbi_sum_loops *sbi_sum_loops_for(sb_type type)
{
    return (type == SB_F64 ? sbi_wide_sums : sbi_narrow_sums)[sbi_variant()];
}

/* Reduces a view that has passed sb_reduce()'s checks and is not empty of results. */
SBI_EXTERN void sbi_reduce_view(const sb_reduce_args *args);

/* Each takes at most SBI_TILE lines. A scan stays on the calling thread. */
SBI_EXTERN void sbi_sum_tile(const sbi_goal *goal, const sbi_lines *lines,
                             const sbi_results *results);
SBI_EXTERN void sbi_extreme_tile(sb_reduction operation, const sbi_lines *lines,
                                 const sbi_results *results);
SBI_EXTERN void sbi_scan_tile(const sbi_lines *lines, const sbi_results *results);

/* The result for one contiguous row of goal->count elements, on the calling thread. */
SBI_EXTERN double sbi_row_result(const sbi_goal *goal, sb_type type, const char *x, const char *y);

/* The result for one line, by the long accumulator alone. */
SBI_EXTERN double sbi_line_result(const sbi_goal *goal, const sbi_lines *line, bool threaded);

/* Adds the terms of one line to `sum`, and its squares to `squares` unless that is null. */
SBI_EXTERN void sbi_add_line(const sbi_lines *line, sbi_terms terms, sbi_exact *sum,
                             sbi_exact *squares);

#endif
