/* tanh(x), correctly rounded.
 *
 * One rational function x P(x^2) / Q(x^2) covers all of |x| <= 9.125, beyond which tanh rounds to
 * 1. Its coefficients are positive, so nothing cancels. A subnormal result is x itself.
 */
#ifndef SBI_KERNELS_F32_TANH_H
#define SBI_KERNELS_F32_TANH_H

#include "kernels/f32/rounding.h"

/* tanh(x) / x as a ratio in x^2, within 2^-39.3. */
static const double TANH_TOP[] = {0x1.1b66b650f5762p39, 0x1.4545103fb403ep36, 0x1.59c6862994e4dp31,
                                  0x1.e3606cd6fdf53p24, 0x1.bb243d639d6c4p16, 0x1.74166be092326p6};
static const double TANH_BOTTOM[] = {0x1.1b66b650f7314p39,
                                     0x1.0e406845bd406p38,
                                     0x1.13629db1bac71p34,
                                     0x1.4a3a2a0234b57p28,
                                     0x1.0cece66a4335bp21,
                                     0x1.0024e667d053ep12,
                                     0x1p0};
static const double TANH_ERROR = 0x1p-39;

static double tanh_precise(double x)
{
    return sleef_or_wide(Sleef_tanh_u10(x), sbi_wide_tanh, x);
}

SBI_INLINE vf32 tanh_f32(vf32 x)
{
    vf32 held = clamp_f32(x, -9.125F, 9.125F);
    vf64 t = widen(held);
    vf64 t2 = mul(t, t);
    vf64 y = divide(mul(t, POLYNOMIAL_F64(t2, TANH_TOP)), POLYNOMIAL_F64(t2, TANH_BOTTOM));
    return one_nan(round_normal(y, TANH_ERROR, held, tanh_precise));
}

#endif
