/* Reductions for the library's own use: inside the caller's guard, and unchecked. */
#ifndef SBI_REDUCE_INTERNAL_H
#define SBI_REDUCE_INTERNAL_H

#include "kernels/reduce/goal.h"
#include "src/frame/view.h"
#include "src/frame/work.h"

/* The correctly rounded result for one contiguous row of goal->count floats or doubles. y is null
 * unless the terms are products. */
SBI_EXTERN double sbi_reduce_row(size_t variant, const sbi_goal *goal, sb_type type, const void *x,
                                 const void *y);

/* The same for terms of one array, which `fill` makes a run at a time. Runs start at even places.
 */
typedef void sbi_filler(void *context, size_t first, size_t count, void *to);
SBI_EXTERN double sbi_reduce_runs(size_t variant, const sbi_goal *goal, sb_type type,
                                  sbi_filler *fill, void *context);

/* For arguments that have passed sb_reduce()'s checks, and have results. It may use threads. */
SBI_EXTERN void sbi_reduce_lines(sbi_call *call, const sb_reduce_args *args);

/* alpha (x . y) + beta c, correctly rounded to the type of x and y, from the first rows of those.
 */
SBI_EXTERN double sbi_scaled_dot(size_t variant, size_t n, sbi_view x, sbi_view y, double alpha,
                                 double beta, double c);

#endif
