/* exp(x), fast.
 *
 * x = k ln 2 + r, with k an integer and |r| <= ln 2 / 2, so exp(x) = 2^k (1 + q(r)).
 *
 * In this and every fast kernel, a lane must get the same bits on the main path as on the path that
 * a neighbour's special value forces. Here both scale the same 1 + q exactly, while it stays
 * normal. The polynomials come from tools/coefficients/f32_fast.sollya.
 */
#ifndef SBI_KERNELS_F32_FAST_EXP_H
#define SBI_KERNELS_F32_FAST_EXP_H

#include "kernels/common.h"

static const float LOG2_E_F32 = 0x1.715476p0F;
static const float LN2_HIGH = 0x1.62e43p-1F;
static const float LN2_LOW = -0x1.05c61p-29F;

/* (e^r - 1) / r */
static const float EXP_FAST[] = {0x1.fffff6p-1F, 0x1.fffdc6p-2F, 0x1.555a8p-3F, 0x1.573a22p-5F,
                                 0x1.0f9fb4p-7F};

/* Adding this leaves the biased exponent of 2^k in the low bits. */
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

/* y * 2^k, rounded once, for |k| < 190 and y within 2^+-40. */
SBI_INLINE vf32 scale_far(vf32 y, vf32 z)
{
    vf32 step = copy_sign(64.0F, sub(z, EXPONENT_SHIFT));
    return mul(mul(y, power_of(sub(z, step))), power_of(add(step, EXPONENT_SHIFT)));
}

SBI_INLINE vf32 exp_fast_f32(vf32 x)
{
    vf32 z;
    if (SBI_LIKELY(all_within(x, 87))) {
        vf32 r = reduce_by_ln2(x, 1, &z);
        return mul(mul_add(r, POLYNOMIAL_F32(r, EXP_FAST), 1.0F), power_of(z));
    }
    vf32 r = reduce_by_ln2(clamp_f32(x, -110, 110), 1, &z);
    return one_nan(scale_far(mul_add(r, POLYNOMIAL_F32(r, EXP_FAST), 1.0F), z));
}

#endif
