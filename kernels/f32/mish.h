/* mish(x) = x tanh(softplus(x)), correctly rounded.
 *
 * With e = e^x and n = e (e + 2), tanh(log(1 + e)) = n / (n + 2). All terms are positive, and the
 * error of e at most carries over once. Near 0 the value is 3x/5, which is never near a tie.
 */
#ifndef SBI_KERNELS_F32_MISH_H
#define SBI_KERNELS_F32_MISH_H

#include "kernels/f32/exponential.h"

static double mish_precise(double x)
{
    double e = Sleef_exp_u10(fmin(x, 40));
    double y = x * (e * (e + 2)) / (e * (e + 2) + 2);
    if (sbi_decides(y, 2 * SBI_SLEEF_ULPS + 4))
        return y;
    return sbi_wide_to_odd(sbi_wide_mish(sbi_wide_of(x)));
}

SBI_INLINE vf32 mish_f32(vf32 x)
{
    vf32 held = choose(lt(x, -109.0F), -0.0F, x); /* a product that is -0 does not underflow */
    vf64 e = exp2_lanes(widen(lesser(held, 40.0F)), LOG2_E);
    vf64 n = mul(e, add(e, 2.0));
    return one_nan(
        round_any(mul(widen(held), divide(n, add(n, 2.0))), 2 * EXP2_ERROR, held, mish_precise));
}

#endif
