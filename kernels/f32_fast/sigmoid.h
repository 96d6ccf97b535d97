/* sigmoid, silu and gelu_tanh, fast: each is something over 1 + 2^k e^r.
 *
 * Far on the negative side 2^k overflows while the result does not yet vanish. There the 1 no
 * longer counts, so k is held at 64 and the quotient is scaled by the rest.
 */
#ifndef SBI_KERNELS_F32_FAST_SIGMOID_H
#define SBI_KERNELS_F32_FAST_SIGMOID_H

#include "kernels/f32_fast/exp.h"

/* (r coth(r / 2) - 2) / r^2, in r^2. */
static const float COTH_FAST[] = {0x1.55551ep-3F, -0x1.6aa3e4p-9F};

/* top / (bottom + 2^k e), for k >= -126; and for k <= 126, or 190 if `far`. */
SBI_INLINE vf32 over_sum(vf32 top, vf32 bottom, vf32 e, vf32 z, bool far)
{
    if (!far)
        return divide(top, mul_add(e, power_of(z), bottom));
    vf32 held = lesser(z, EXPONENT_SHIFT + 64);
    vf32 y = divide(top, mul_add(e, power_of(held), bottom));
    return mul(y, power_of(add(sub(held, z), EXPONENT_SHIFT)));
}

/* e^r = (d + r) / (d - r) with d = r coth(r / 2): three multiplications in place of five. */
SBI_INLINE vf32 sigmoid_near(vf32 x, bool far)
{
    vf32 z;
    vf32 r = reduce_by_ln2(x, -1, &z);
    vf32 r2 = mul(r, r);
    vf32 d = mul_add(r2, POLYNOMIAL_F32(r2, COTH_FAST), 2.0F);
    return over_sum(sub(d, r), sub(d, r), add(d, r), z, far);
}

SBI_INLINE vf32 sigmoid_fast_f32(vf32 x)
{
    if (SBI_LIKELY(all_within(x, EXP_IS_NORMAL)))
        return sigmoid_near(x, false);
    m32 vanishes = lt(x, -104.0F);
    return one_nan(drop(vanishes, sigmoid_near(drop(vanishes, lesser(EXP_IS_NORMAL, x)), true)));
}

/* x times a gate, from `near`, which takes x and the gate's argument. The main path serves
 * |x| <= limit; the gate is 1 above that, and the product is -0 below `vanishing`. */
SBI_INLINE vf32 gated_fast(vf32 x, vf32 (*near)(vf32, vf32, bool), float limit, float vanishing)
{
    if (SBI_LIKELY(all_within(x, limit)))
        return near(x, x, false);
    vf32 held = choose(lt(x, vanishing), -0.0F, x);
    return one_nan(near(held, lesser(held, limit), true));
}

SBI_INLINE vf32 silu_near(vf32 x, vf32 t, bool far)
{
    vf32 z;
    vf32 r = reduce_by_ln2(t, -1, &z);
    return over_sum(x, splat(1.0F), mul_add(r, POLYNOMIAL_F32(r, EXP_FAST_LONG), 1.0F), z, far);
}

SBI_INLINE vf32 silu_fast_f32(vf32 x)
{
    const float vanishing = -109;
    return gated_fast(x, silu_near, EXP_IS_NORMAL, vanishing);
}

/* (2^r - 1) / r */
static const float EXP2_FAST_LONG[] = {0x1.62e43p-1F, 0x1.ebfbd8p-3F,  0x1.c6af76p-5F,
                                       0x1.3b30ap-7F, 0x1.5f0b82p-10F, 0x1.3fa208p-13F};

/* -log2(e) sqrt(8 / pi) (1 + 0.044715 t^2), each constant as two floats. The first has so few bits
 * that subtracting the whole from it is exact. */
static const float GELU_TANH_SPLIT[] = {-0x1.26aecp1F, -0x1.0de73ap-22F, -0x1.a5a7dp-4F,
                                        0x1.151aaep-29F};

/* The gate is 1 / (1 + 2^(t c)), with c as above. t c reaches 150 and must be right to 2^-25, so c
 * is a pair of floats. */
SBI_INLINE vf32 gelu_tanh_near(vf32 x, vf32 t, bool far)
{
    const float a = GELU_TANH_SPLIT[0], a_low = GELU_TANH_SPLIT[1];
    const float b = GELU_TANH_SPLIT[2], b_low = GELU_TANH_SPLIT[3];
    vf32 t2 = mul(t, t);
    vf32 c = mul_add(t2, b, a);
    vf32 c_low =
        add(mul_add(t2, b, sub(a, c)), mul_add(mul_sub(t, t, t2), b, mul_add(t2, b_low, a_low)));
    vf32 z = mul_add(t, c, EXPONENT_SHIFT);
    vf32 r = mul_add(t, c_low, mul_sub(t, c, sub(z, EXPONENT_SHIFT)));
    return over_sum(x, splat(1.0F), mul_add(r, POLYNOMIAL_F32(r, EXP2_FAST_LONG), 1.0F), z, far);
}

SBI_INLINE vf32 gelu_tanh_fast_f32(vf32 x)
{
    const float limit = 10, vanishing = -10.8F;
    return gated_fast(x, gelu_tanh_near, limit, vanishing);
}

#endif
