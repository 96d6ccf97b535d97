/* sigmoid(x) = 1 / (1 + e^-x), correctly rounded.
 *
 * With e^-x = power * top / bottom, sigmoid(x) = bottom / (power * top + bottom): one division, and
 * no cancellation on either side. Near 0 the value 1/2 + x/4 - x^3/48 holds a family of near-ties,
 * such as x = 0x1.8p-22, which only the last stage decides.
 */
#ifndef SBI_KERNELS_F32_SIGMOID_H
#define SBI_KERNELS_F32_SIGMOID_H

#include "kernels/f32/exponential.h"

static double sigmoid_precise(double x)
{
    double y = 1 / (1 + Sleef_exp_u10(-x));
    return sbi_decides(y, SBI_SLEEF_ULPS + 2) ? y
                                              : sbi_wide_to_odd(sbi_wide_sigmoid(sbi_wide_of(x)));
}

/* Within EXP2_RATIO_ERROR for |x| < 170. */
SBI_INLINE vf64 sigmoid_lanes(vf64 x)
{
    vf64 power, bottom;
    vf64 top = exp2_as_ratio(x, -LOG2_E, &power, &bottom);
    return divide(bottom, mul_add(power, top, bottom));
}

SBI_INLINE vf32 sigmoid_f32(vf32 x)
{
    if (SBI_LIKELY(all_within(x, EXP_IS_NORMAL)))
        return round_normal(sigmoid_lanes(widen(x)), EXP2_RATIO_ERROR, x, sigmoid_precise);

    /* Lanes that vanish are set aside, since narrowing them would underflow, which is slow. */
    m32 vanishes = lt(x, -104.0F);
    vf32 held = drop(vanishes, lesser(110.0F, x));
    vf32 y = round_any(sigmoid_lanes(widen(held)), EXP2_RATIO_ERROR, held, sigmoid_precise);
    return one_nan(drop(vanishes, y));
}

#endif
