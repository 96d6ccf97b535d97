/* Sums of floats in f64 lanes, where only the additions round. Nearly always that is close enough
 * to give the correctly rounded result; the other rows go to the exact sums of src/reduce. */
#ifndef SBI_KERNELS_ROWS_ESTIMATE_H
#define SBI_KERNELS_ROWS_ESTIMATE_H

#include "src/base/lanes/across.h"
#include "src/reduce/internal.h"

/* Twice a bound on the error of a sum or mean of n terms, relative to that of their magnitudes. */
SBI_INLINE double estimate_error(size_t n)
{
    ptrdiff_t roundings = (ptrdiff_t)(n / LANES + 16);
    return (double)roundings * 0x1p-52;
}

/* Whether all within `error` of the estimate round to one float. False for NaN. */
SBI_INLINE bool settles_float(double estimate, double error)
{
    return (float)(estimate - error) == (float)(estimate + error);
}

#endif
