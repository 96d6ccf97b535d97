/* sqrt and rsqrt, correctly rounded, in f32 lanes.
 *
 * sqrt is the IEEE operation. For rsqrt, y = 1 / sqrt(x) is rounded twice; its residual
 * e = 1 - x y^2 is found almost exactly, and the true value is y + y e (1/2 + 3e/8 + ...). Where
 * that is near a boundary, the factor after y e, roundings included, is within 2^-20 of 1/2.
 */
#ifndef SBI_KERNELS_F32_SQRT_H
#define SBI_KERNELS_F32_SQRT_H

#include "kernels/f32/rounding.h"

/* For a half's root or its inverse, floats are enough: all 2^16 inputs of each type show it. */
SBI_INLINE vf32 sqrt_for_half(vf32 x)
{
    return square_root(x);
}

SBI_INLINE vf32 rsqrt_for_half(vf32 x)
{
    return divide(1.0F, square_root(x));
}

SBI_INLINE vf32 sqrt_f32(vf32 x)
{
    return one_nan(square_root(x));
}

static double rsqrt_precise(double x)
{
    double y = 1 / sqrt(x);
    return sbi_decides(y, 2) ? y : sbi_wide_to_odd(sbi_wide_rsqrt(sbi_wide_of(x)));
}

SBI_INLINE vf32 rsqrt_f32(vf32 x)
{
    vf32 y = divide(1.0F, square_root(x));
    vf32 xy = mul(x, y);
    vf32 ye = mul(y, neg_mul_add(mul_sub(x, y, xy), y, neg_mul_add(xy, y, 1.0F)));
    vf32 low = mul_add(ye, 0.5F - 0x1p-20F, y);
    vf32 high = mul_add(ye, 0.5F + 0x1p-20F, y);
    if (SBI_LIKELY(all(eq(low, high))))
        return low;

    m32 special = is_nan(ye); /* zeros, infinity, and no real root */
    low = choose(special, one_nan(y), low);
    if (all(either(special, eq(low, high))))
        return low;
    const sbi_refiner refiner = {rsqrt_precise, NULL};
    return refined(low, choose(special, low, high), x, x, refiner);
}

#endif
