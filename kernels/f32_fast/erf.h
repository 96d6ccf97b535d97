/* erf and gelu, fast. */
#ifndef SBI_KERNELS_F32_FAST_ERF_H
#define SBI_KERNELS_F32_FAST_ERF_H

#include "kernels/f32_fast/exp.h"

/* erf(a) = 1 - e^-t, with t = -log(erfc(a)), which cannot exceed 1. The larger t is, the less its
 * error matters, so one polynomial serves, and one constant for ln 2. This is t / a - 1. */
static const float ERF_FAST[] = {0x1.06ebaep-3F,   0x1.45f298p-1F,  0x1.a520bap-4F,
                                 -0x1.3c912ep-6F,  0x1.af7104p-13F, 0x1.4822b2p-10F,
                                 -0x1.8f8128p-12F, 0x1.557a86p-15F};

/* (1 - e^-r - r) / r^2 */
static const float ERF_FAST_EXPM1[] = {-0x1.fffffep-2F, 0x1.5554bp-3F, -0x1.555716p-5F,
                                       0x1.122792p-7F, -0x1.6b7344p-10F};

SBI_INLINE vf32 erf_of_size(vf32 a)
{
    vf32 t = mul_add(a, POLYNOMIAL_F32(a, ERF_FAST), a);
    vf32 z = mul_add(t, -LOG2_E_F32, EXPONENT_SHIFT);
    vf32 r = mul_add(sub(z, EXPONENT_SHIFT), LN2_HIGH, t);
    vf32 q = mul_add(mul(r, r), POLYNOMIAL_F32(r, ERF_FAST_EXPM1), r);
    return mul_add(power_of(z), q, sub(1.0F, power_of(z)));
}

SBI_INLINE vf32 erf_fast_f32(vf32 x)
{
    return one_nan(bit_or(erf_of_size(lesser(4.0F, absolute(x))), sign_f32(x)));
}

/* gelu(x) = max(x, 0) - t Phi(-t), with t = |x|, and Phi(-t) = e^(-t^2 / 2) / D(t). D rises from 2
 * like t sqrt(2 pi): D = t sqrt(2 pi) + (2 - t R(t)), where the rational R is a small part of D, so
 * that its roundings hardly count. */
static const float GELU_FAST_RATIO_TOP[] = {0x1.7a3864p6F, 0x1.cfd1ccp5F, 0x1.04f596p4F,
                                            0x1.ffef44p0F};
static const float GELU_FAST_RATIO_BOTTOM[] = {0x1.9f3c3cp6F, 0x1.7b28e6p6F, 0x1.471394p5F,
                                               0x1.2ce142p3F, 0x1p0F};

/* (e^(-r/2) - 1) / r, for |r| <= ln 2. */
static const float GELU_FAST_EXP[] = {-0x1p-1F,       0x1.fffff8p-4F,   -0x1.55548cp-6F,
                                      0x1.555b82p-9F, -0x1.123cf8p-12F, 0x1.686a48p-16F};

/* Returns t Phi(-t) / 2^k, and sets *z to k + EXPONENT_SHIFT. */
SBI_INLINE vf32 gelu_tail(vf32 t, vf32 *z)
{
    const float sqrt_2pi = 0x1.40d932p1F;
    vf32 ratio =
        divide(POLYNOMIAL_F32(t, GELU_FAST_RATIO_TOP), POLYNOMIAL_F32(t, GELU_FAST_RATIO_BOTTOM));
    vf32 d = mul_add(t, sqrt_2pi, neg_mul_add(t, ratio, 2.0F));

    /* r = t^2 + 2k ln 2. The first part of ln 2 is so short that its product with k is exact. */
    const float ln2_short = 0x1.62e4p-1F, ln2_rest = 0x1.7f7d1cp-20F;
    *z = mul_add(mul(t, t), -LOG2_E_F32 / 2, EXPONENT_SHIFT);
    vf32 k = sub(*z, EXPONENT_SHIFT);
    vf32 r = mul_add(k, 2 * ln2_rest, mul_add(t, t, mul(k, 2 * ln2_short)));
    return divide(mul_add(mul(t, r), POLYNOMIAL_F32(r, GELU_FAST_EXP), t), d);
}

SBI_INLINE vf32 gelu_fast_f32(vf32 x)
{
    vf32 z;
    vf32 t = absolute(x);
    vf32 positive_part = greater(-0.0F, x);
    if (SBI_LIKELY(all_within(x, 13))) {
        vf32 tail = gelu_tail(t, &z);
        return neg_mul_add(tail, power_of(z), positive_part);
    }
    /* Where 2^k is not normal, the tail counts only on the negative side. */
    vf32 tail = gelu_tail(keep(lt(t, 14.5F), t), &z);
    vf32 near = greater(z, EXPONENT_SHIFT - 100);
    vf32 rest = power_of(add(sub(z, near), EXPONENT_SHIFT));
    return one_nan(neg_mul_add(mul(tail, rest), power_of(near), positive_part));
}

#endif
