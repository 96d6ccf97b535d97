/* exp(x), fast, and the reduction that the other fast kernels share.
 *
 * x = k ln 2 + r, with k an integer and |r| <= ln 2 / 2, so exp(x) = 2^k e^r.
 *
 * In every fast kernel, a lane must get the same bits on the main path as on the path that a
 * neighbour's special value forces. Both evaluate the same polynomial and scale it by powers of
 * two, which is exact while the result is normal. Coefficients: tools/coefficients/f32_fast.sollya.
 * Error bounds: kernels/functions.h, measured on all inputs by `./dev verify`.
 */
#ifndef SBI_KERNELS_F32_FAST_EXP_H
#define SBI_KERNELS_F32_FAST_EXP_H

#include "kernels/common.h"

static const float LOG2_E_F32 = 0x1.715476p0F;
static const float LN2_HIGH = 0x1.62e43p-1F;
static const float LN2_LOW = -0x1.05c61p-29F;

/* (e^r - 1) / r; and a degree longer, for kernels that round a few more times afterwards. */
static const float EXP_FAST[] = {0x1.fffff6p-1F, 0x1.fffdc6p-2F, 0x1.555a8p-3F, 0x1.573a22p-5F,
                                 0x1.0f9fb4p-7F};
static const float EXP_FAST_LONG[] = {0x1p0F,         0x1.fffff8p-2F, 0x1.55548cp-3F,
                                      0x1.555b82p-5F, 0x1.123cf8p-7F, 0x1.686a48p-10F};

/* Adding this rounds to an integer k, and leaves the biased exponent of 2^k in the low bits. */
static const float EXPONENT_SHIFT = 0x1.8p23F + 127;

/* Returns r for the argument sign * x, and sets *z to k + EXPONENT_SHIFT. */
SBI_INLINE vf32 reduce_by_ln2(vf32 x, float sign, vf32 *z)
{
    *z = mul_add(x, sign * LOG2_E_F32, EXPONENT_SHIFT);
    vf32 k = sub(*z, EXPONENT_SHIFT);
    vf32 r = sign > 0 ? neg_mul_add(k, LN2_HIGH, x) : mul_sub(k, -LN2_HIGH, x);
    return neg_mul_add(k, LN2_LOW, r);
}

/* 2^k, for -126 <= k <= 127. */
SBI_INLINE vf32 power_of(vf32 z)
{
    return float_of_bits(shift_left(bits_of(z), 23));
}

/* y * 2^k, rounded once, for |k| <= 190 and y within a factor 2^40 of 1. */
SBI_INLINE vf32 scale_far(vf32 y, vf32 z)
{
    vf32 near = clamp_f32(z, EXPONENT_SHIFT - 64, EXPONENT_SHIFT + 64);
    return mul(mul(y, power_of(near)), power_of(add(sub(z, near), EXPONENT_SHIFT)));
}

SBI_INLINE vf32 exp_fast_f32(vf32 x)
{
    vf32 z;
    if (SBI_LIKELY(all_within(x, EXP_IS_NORMAL))) {
        vf32 r = reduce_by_ln2(x, 1, &z);
        return mul(mul_add(r, POLYNOMIAL_F32(r, EXP_FAST), 1.0F), power_of(z));
    }
    /* Lanes that vanish are set aside, since a product that underflows is slow. */
    m32 vanishes = lt(x, -104.0F);
    vf32 r = reduce_by_ln2(drop(vanishes, lesser(89.0F, x)), 1, &z);
    return one_nan(drop(vanishes, scale_far(mul_add(r, POLYNOMIAL_F32(r, EXP_FAST), 1.0F), z)));
}

#endif
