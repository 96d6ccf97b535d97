/* Reductions for the library's own use: on the calling thread, inside its guard, and unchecked. */
#ifndef SBI_REDUCE_INTERNAL_H
#define SBI_REDUCE_INTERNAL_H

#include "kernels/reduce/goal.h"

/* The correctly rounded result for one contiguous row of goal->count floats or doubles. y is null
 * unless the terms are products. */
SBI_EXTERN double sbi_reduce_row(size_t variant, const sbi_goal *goal, sb_type type, const void *x,
                                 const void *y);

#endif
