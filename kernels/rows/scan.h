/* What softmax and attention share, for a unit that has defined the type `real`. */
#ifndef SBI_KERNELS_ROWS_SCAN_H
#define SBI_KERNELS_ROWS_SCAN_H

#include "src/base/lanes/lanes.h"

static const real MASKED = -INFINITY;

/* How many of n elements are in the vector that starts at element i. */
SBI_INLINE size_t lanes_from(size_t i, size_t n)
{
    return n - i < LANES ? n - i : LANES;
}

static bool holds_nan(size_t n, const real *x)
{
    for (size_t i = 0; i < n; i += LANES)
        if (any(is_nan(load_first(x + i, lanes_from(i, n), MASKED))))
            return true;
    return false;
}

#endif
