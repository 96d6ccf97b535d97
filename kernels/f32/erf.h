/* erf and erfc, correctly rounded.
 *
 * One rational function x P(x^2) / Q(x^2) with positive coefficients covers erf on |x| <= 3.9375,
 * beyond which it rounds to 1. erfc is the tail of the normal distribution, which gelu shares:
 * Phi(-t) = exp(-t^2 / 2) M(t), where the rational M falls from 1/2 like 1 / (t sqrt(2 pi)).
 */
#ifndef SBI_KERNELS_F32_ERF_H
#define SBI_KERNELS_F32_ERF_H

#include "kernels/f32/exponential.h"

static const double SQRT2 = 0x1.6a09e667f3bcdp0;

/* erf(x) / x as a ratio in x^2, within 2^-40.9. */
static const double ERF_TOP[] = {0x1.55494130bedc4p31, 0x1.e47a7dfd62889p28, 0x1.1f872258b0287p27,
                                 0x1.90c3ace8c2f4p23,  0x1.65f2d1883d6c1p20, 0x1.072635844e595p16,
                                 0x1.91c61cc92c5dep11, 0x1.ff51b4ac9f06ap4};
static const double ERF_BOTTOM[] = {
    0x1.2e74fc65bfe15p31, 0x1.34fa3a689ed53p30, 0x1.29696d695511cp28,
    0x1.620c9aa86d5a8p25, 0x1.1e5b725e238dap22, 0x1.42d7381ab3a9cp18,
    0x1.ea59c9463464fp13, 0x1.ae6f1871d5e11p8,  0x1p0};
static const double ERF_ERROR = 0x1p-40;

/* M(t) for 0 <= t <= 15, within 2^-39.5. */
static const double MILLS_TOP[] = {0x1.19487b36ae497p10, 0x1.41f5fb89be30cp10, 0x1.6a10c93e1da5ap9,
                                   0x1.ea2269a66a5d2p7,  0x1.a0ea52eb5b6b7p5,  0x1.a78ae1a25b5cdp2,
                                   0x1.988456a83179ap-2};
static const double MILLS_BOTTOM[] = {
    0x1.19487b36acd6p11, 0x1.1132381257104p12, 0x1.dc59670cc0346p11, 0x1.e5e7d8b952474p10,
    0x1.3b71e2e867135p9, 0x1.07431c9fab874p7,  0x1.096a83bc0784p4,   0x1p0};
static const double NORMAL_CDF_ERROR = 0x1p-39;

/* Phi(x), for |x| <= 15. */
SBI_INLINE vf64 normal_cdf_lanes(vf64 x)
{
    vf64 t = absolute(x);
    vf64 power, bottom;
    vf64 top = exp2_as_ratio(mul(t, t), -LOG2_E / 2, &power, &bottom);
    vf64 tail = divide(mul(mul(power, top), POLYNOMIAL_F64(t, MILLS_TOP)),
                       mul(bottom, POLYNOMIAL_F64(t, MILLS_BOTTOM)));
    return absolute(sub(keep(gt(x, 0.0), 1.0), tail));
}

static double erf_precise(double x)
{
    return sleef_or_wide(Sleef_erf_u10(x), sbi_wide_erf, x);
}

SBI_INLINE vf64 erf_lanes(vf64 x)
{
    vf64 x2 = mul(x, x);
    return divide(mul(x, POLYNOMIAL_F64(x2, ERF_TOP)), POLYNOMIAL_F64(x2, ERF_BOTTOM));
}

/* A tiny x gives 1.128 x, which may lie at a subnormal boundary. */
SBI_INLINE vf32 erf_f32(vf32 x)
{
    vf32 held = clamp_f32(x, -3.9375F, 3.9375F);
    return one_nan(round_any(erf_lanes(widen(held)), ERF_ERROR, held, erf_precise));
}

static double erfc_precise(double x)
{
    return sleef_or_wide(Sleef_erfc_u15(x), sbi_wide_erfc, x);
}

/* erfc(x) = 2 Phi(-x sqrt 2). Rounding that argument costs 2^-44.5. */
SBI_INLINE vf32 erfc_f32(vf32 x)
{
    m32 vanishes = gt(x, 10.1F); /* set aside, since an underflow is slow */
    vf32 held = greater(-10.5F, drop(vanishes, x));
    vf64 half = normal_cdf_lanes(mul(widen(held), -SQRT2));
    return one_nan(
        drop(vanishes, round_any(add(half, half), NORMAL_CDF_ERROR, held, erfc_precise)));
}

#endif
