/* The powers that may be ties, for pow in every type.
 *
 * A tie is rational. With y = n / 2^k, x must then be a perfect 2^k-th power. If its root has an
 * odd factor of 3 or more, no power below 0 ends, and none above 34 has as few as 54 bits. */
#ifndef SBI_KERNELS_POWER_H
#define SBI_KERNELS_POWER_H

#include "src/base/wide/wide.h"

#include <math.h>

/* Sets x^y, exactly if it has at most 256 bits and else within 2^-249, unless it surely is no tie.
 * For a positive x and a finite y. */
static inline bool rational_power(double x, double y, sbi_wide *power)
{
    while (y != floor(y)) {
        sbi_wide root = sbi_wide_of(sqrt(x));
        if (!sbi_wide_is_zero(sbi_wide_sub(sbi_wide_mul(root, root), sbi_wide_of(x))))
            return false;
        x = sqrt(x);
        y *= 2;
    }
    *power = sbi_wide_of(1);
    int exponent = 0;
    if (frexp(x, &exponent) == 0.5) {
        *power = sbi_wide_scale(*power, (int)fmax(-2000, fmin((exponent - 1) * y, 2000)));
        return true;
    }
    if (y < 0 || y > 34)
        return false;
    for (int n = (int)y; n > 0; n--)
        *power = sbi_wide_mul(*power, sbi_wide_of(x));
    return true;
}

#endif
