/* Sums of floats in f64 lanes, where only the additions round. Nearly always that is close enough
 * for Ziv's test to decide the rounding; the other rows are summed again exactly. */
#ifndef SBI_KERNELS_ROWS_ESTIMATE_H
#define SBI_KERNELS_ROWS_ESTIMATE_H

#include "kernels/rows/parameters.h"
#include "src/base/lanes/across.h"
#include "src/base/lanes/spans.h"

/* Twice a bound on the error of a sum or mean of n terms, relative to that of their magnitudes. A
 * term passes through at most n / LANES + 1 roundings in its lane, six in lane_total(), one in the
 * division and four in Ziv's test, each of 2^-53. */
SBI_INLINE double estimate_error(size_t n)
{
    ptrdiff_t roundings = (ptrdiff_t)(n / LANES + 16);
    return (double)roundings * 0x1p-52;
}

/* Ziv's test: whether all within `error` of the estimate round to one float. False for NaN. */
SBI_INLINE bool decides_float(double estimate, double error)
{
    return (float)(estimate - error) == (float)(estimate + error);
}

#endif
