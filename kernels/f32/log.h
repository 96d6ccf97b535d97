/* log, log2, log10, log1p and logit, correctly rounded. The method is in logarithm.h.
 * No result is subnormal, except where log1p(x) rounds to x. */
#ifndef SBI_KERNELS_F32_LOG_H
#define SBI_KERNELS_F32_LOG_H

#include "kernels/f32/logarithm.h"

/* scale * log2(x) */
SBI_INLINE vf32 rounded_log2(vf32 x, double scale, double (*precise)(double))
{
    vf64 log2_x = log2_lanes(widen(x));
    vf32 y = round_normal(scale == 1 ? log2_x : mul(log2_x, scale), LOG2_ERROR, x, precise);
    return with_ends(y, x, 0, -INFINITY, INFINITY, INFINITY);
}

static double log_precise(double x)
{
    return sleef_or_wide(Sleef_log_u10(x), sbi_wide_log, x);
}

SBI_INLINE vf32 log_f32(vf32 x)
{
    return rounded_log2(x, LN2, log_precise);
}

static double log2_precise(double x)
{
    return sleef_or_wide(Sleef_log2_u10(x), sbi_wide_log2, x);
}

SBI_INLINE vf32 log2_f32(vf32 x)
{
    return rounded_log2(x, 1, log2_precise);
}

static double log10_precise(double x)
{
    return sleef_or_wide(Sleef_log10_u10(x), sbi_wide_log10, x);
}

SBI_INLINE vf32 log10_f32(vf32 x)
{
    const double log10_2 = 0x1.34413509f79ffp-2;
    return rounded_log2(x, log10_2, log10_precise);
}

static double log1p_precise(double x)
{
    return sleef_or_wide(Sleef_log1p_u10(x), sbi_wide_log1p, x);
}

SBI_INLINE vf32 log1p_f32(vf32 x)
{
    vf32 y = round_normal(log1p_lanes(widen(x)), LOG2_ERROR, x, log1p_precise);
    return with_ends(y, x, -1, -INFINITY, INFINITY, INFINITY);
}

static double logit_precise(double x)
{
    double y = copysign(Sleef_log1p_u10(fabs(2 * x - 1) / fmin(x, 1 - x)), 2 * x - 1);
    if (!(x > 0 && x < 1) || sbi_decides(y, SBI_SLEEF_ULPS + 2))
        return y;
    return sbi_wide_to_odd(sbi_wide_logit(sbi_wide_of(x)));
}

/* logit(x) = log(x / (1 - x)). Near 1/2 that quotient's rounding would swamp its distance from 1,
 * so it only picks p, and s = (x - p (1 - x)) / (x + p (1 - x)). */
SBI_INLINE vf32 logit_f32(vf32 x)
{
    vf64 minus_k;
    vf64 top = widen(x);
    vf64 bottom = sub(1.0, top);
    vf64 p = nearest_power_of_two(widen(divide(x, sub(1.0F, x))), &minus_k);
    vf64 s = divide(neg_mul_add(p, bottom, top), mul_add(p, bottom, top));
    vf32 y = round_normal(mul(log2_of_parts(s, minus_k), LN2), LOG2_ERROR, x, logit_precise);
    return with_ends(y, x, 0, -INFINITY, 1, INFINITY);
}

#endif
