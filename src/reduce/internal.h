/* Correctly rounded sums of one contiguous row, for other families. They run on the calling thread,
 * which must be inside a guard, and follow the rules of samebits/reduce.h. */
#ifndef SBI_REDUCE_INTERNAL_H
#define SBI_REDUCE_INTERNAL_H

#include <stddef.h>

#include "src/base/compiler.h"

SBI_EXTERN float sbi_row_sum_f32(size_t n, const float *x);
SBI_EXTERN double sbi_row_sum_f64(size_t n, const double *x);
SBI_EXTERN float sbi_row_mean_f32(size_t n, const float *x);

/* The exact mean of the squares, rounded once to 24 bits but with a double's range. */
SBI_EXTERN double sbi_row_mean_square_f32(size_t n, const float *x);

#endif
