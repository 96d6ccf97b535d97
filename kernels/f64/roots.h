/* sqrt(x) and 1 / sqrt(x), correctly rounded.
 *
 * rsqrt starts from halving x's bits, which is within 3.5%, and three Newton steps bring y within
 * 2^-34.8. With e = 1 - x y^2, from an exact product, 1 / sqrt(x) = y (1 + e / 2 + 3 e^2 / 8 +
 * ...). |e| < 2^-33.8, so the terms left out are below 2^-69 y, and the roundings add 2^-85 y. This
 * is quicker than a square root and a division, which share one slow unit. */
#ifndef SBI_KERNELS_F64_ROOTS_H
#define SBI_KERNELS_F64_ROOTS_H

#include "kernels/f64/rounding.h"

SBI_INLINE vf64 sqrt_f64(vf64 x)
{
    return one_nan(square_root(x));
}

static const double RSQRT_SMALLEST = 0x1p-1000;

/* For RSQRT_SMALLEST <= x <= DBL_MAX. */
SBI_INLINE vf64 rsqrt_estimate(vf64 x, vf64 *low, vf64 *error)
{
    vf64 half = mul(x, 0.5);
    vf64 y = float_of_bits(sub(splat(UINT64_C(0x5fe6eb50c7b537a9)), shift_right(bits_of(x), 1)));
    y = mul(y, neg_mul_add(mul(half, y), y, 1.5));
    y = mul(y, neg_mul_add(mul(half, y), y, 1.5));
    y = mul(y, neg_mul_add(mul(half, y), y, 1.5));
    vf64 product = mul(half, y);
    vf64 half_e = neg_mul_add(mul_sub(half, y, product), y, neg_mul_add(product, y, 0.5));
    *low = mul(y, half_e);
    *error = mul(y, 0x1.1p-69);
    return y;
}

/* Steps up from below to the first y whose next midpoint m has x m^2 > 1. Scaled to integers, 1 is
 * a multiple of 2^128 and x m^2 is within 2^120 of it, so the product's bit 127 is set while it is
 * less. They are never equal: m has an odd factor. x is normal. */
static double rsqrt_last_f64(double x)
{
    const uint64_t hidden = UINT64_C(1) << 52;
    uint64_t significand = sbi_bits_of_f64(x) % hidden + hidden;
    for (uint64_t y = sbi_bits_of_f64(1 / sqrt(x)) - 2;; y++) {
        __extension__ unsigned __int128 midpoint = 2 * (y % hidden + hidden) + 1;
        if ((midpoint * midpoint * significand) >> 127 == 0)
            return sbi_f64_of_bits(y);
    }
}

SBI_INLINE vf64 rsqrt_ordinary(vf64 x)
{
    return rounded_f64(x, rsqrt_estimate, rsqrt_last_f64);
}

SBI_INLINE vf64 rsqrt_f64(vf64 x)
{
    if (SBI_LIKELY(all(both(ge(x, RSQRT_SMALLEST), le(x, DBL_MAX)))))
        return rsqrt_ordinary(x);
    m64 inside = both(gt(x, 0.0), le(x, DBL_MAX));
    vf64 scale = choose(lt(x, RSQRT_SMALLEST), splat(0x1p50), 1.0);
    vf64 y = mul(rsqrt_ordinary(mul(choose(inside, x, 1.0), mul(scale, scale))), scale);
    vf64 special = choose(eq(x, 0.0), bit_or(x, F64_INFINITY), nan_f64());
    return choose(inside, y, drop(gt(x, DBL_MAX), special));
}

#endif
