/* sqrt and rsqrt, correctly rounded, in f32 lanes and without a rounding test.
 *
 * sqrt is the IEEE operation. For rsqrt, y = 1 / sqrt(x) is rounded twice; its residual
 * e = 1 - x y^2 is found almost exactly, and the true value is y (1 + e/2 + 3 e^2/8 + ...).
 * That this always rounds right is shown by running all inputs.
 */
#ifndef SBI_KERNELS_F32_SQRT_H
#define SBI_KERNELS_F32_SQRT_H

#include "kernels/f32/rounding.h"

/* A root of a half is a half, or is more than 2^-26 from every boundary of its type. */
static double sqrt_precise(double x)
{
    return sqrt(x);
}

SBI_INLINE vf32 sqrt_f32(vf32 x)
{
    return one_nan(square_root(x));
}

static double rsqrt_precise(double x)
{
    return 1 / sqrt(x);
}

SBI_INLINE vf32 rsqrt_f32(vf32 x)
{
    vf32 y = divide(1.0F, square_root(x));
    vf32 xy = mul(x, y);
    vf32 e = neg_mul_add(mul_sub(x, y, xy), y, neg_mul_add(xy, y, 1.0F));
    vf32 corrected = mul_add(y, mul(e, mul_add(e, 0.375F, 0.5F)), y);
    if (SBI_LIKELY(!any(is_nan(e))))
        return corrected;
    return one_nan(choose(is_nan(e), y, corrected)); /* zeros, infinity, and no real root */
}

#endif
