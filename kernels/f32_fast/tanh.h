/* tanh(x), fast.
 *
 * |x| = k ln 2 / 2 + r, and e^2r = (d + r) / (d - r) with d = r coth r. Then tanh|x| = u / (u + d -
 * r) with u = (2^k - 1) (d + r) / 2 + r. That is r / d near 0, and never above 1; for large k the
 * error of u cancels, so one constant serves for ln 2.
 */
#ifndef SBI_KERNELS_F32_FAST_TANH_H
#define SBI_KERNELS_F32_FAST_TANH_H

#include "kernels/f32_fast/exp.h"

/* (r coth r - 1) / r^2, in r^2. */
static const float TANH_FAST[] = {0x1.55551ep-2F, -0x1.6aa3e4p-6F};

SBI_INLINE vf32 tanh_of_size(vf32 a)
{
    const float shift = EXPONENT_SHIFT - 1; /* for 2^k / 2 */
    vf32 z = mul_add(a, 2 * LOG2_E_F32, shift);
    vf32 r = neg_mul_add(sub(z, shift), LN2_HIGH / 2, a);
    vf32 r2 = mul(r, r);
    vf32 d = mul_add(r2, POLYNOMIAL_F32(r2, TANH_FAST), 1.0F);
    vf32 u = mul_add(sub(power_of(z), 0.5F), add(d, r), r);
    return divide(u, add(u, sub(d, r)));
}

SBI_INLINE vf32 tanh_fast_f32(vf32 x)
{
    if (SBI_LIKELY(all_within(x, 40)))
        return bit_or(tanh_of_size(absolute(x)), sign_f32(x));
    return one_nan(bit_or(tanh_of_size(lesser(40.0F, absolute(x))), sign_f32(x)));
}

#endif
