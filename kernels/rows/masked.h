/* What softmax and attention share. */
#ifndef SBI_KERNELS_ROWS_MASKED_H
#define SBI_KERNELS_ROWS_MASKED_H

#include "src/base/lanes/real.h"

static const real MASKED = -INFINITY;

static inline bool holds_nan(size_t n, const real *x)
{
    FOR_EACH_SPAN(s, n, {
        if (any(is_nan(load_span(x, s, MASKED))))
            return true;
    });
    return false;
}

#endif
