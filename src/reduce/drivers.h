/* The drivers of reductions. All run inside a guard, and may use threads unless they say not. */
#ifndef SBI_REDUCE_DRIVERS_H
#define SBI_REDUCE_DRIVERS_H

#include "src/reduce/loops.h"

/* Reduces a view that has passed sb_reduce()'s checks and is not empty of results. */
SBI_EXTERN void sbi_reduce_view(const sb_reduce_args *args);

/* Each takes at most SBI_TILE lines. */
SBI_EXTERN void sbi_sum_tile(const sbi_goal *goal, const sbi_lines *lines,
                             const sbi_results *results);
SBI_EXTERN void sbi_extreme_tile(sb_reduction operation, const sbi_lines *lines,
                                 const sbi_results *results);

/* Takes at most SBI_SCAN_TILE lines, on the calling thread. */
enum { SBI_SCAN_TILE = 16 };
SBI_EXTERN void sbi_scan_tile(const sbi_lines *lines, const sbi_results *results);

/* The result for one contiguous row of goal->count elements, on the calling thread. */
SBI_EXTERN double sbi_row_result(const sbi_goal *goal, sb_type type, const void *x, const void *y);

/* Adds the terms of one line to `sum`, and its squares to `squares` unless that is null. */
SBI_EXTERN void sbi_add_line(const sbi_lines *line, sbi_terms terms, sbi_exact *sum,
                             sbi_exact *squares);

#endif
