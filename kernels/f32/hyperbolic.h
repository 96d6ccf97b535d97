/* sinh, cosh and their inverses, and atanh, correctly rounded. Each is written for a = |x| as a sum
 * of positive terms, which adds only a few roundings to the error of expm1, exp or log1p. A
 * subnormal result is x itself, far from any boundary. */
#ifndef SBI_KERNELS_F32_HYPERBOLIC_H
#define SBI_KERNELS_F32_HYPERBOLIC_H

#include "kernels/f32/exponential.h"
#include "kernels/f32/logarithm.h"

/* (e^x + sign e^-x) / 2. For sinh, tiny x would cancel, but no tiny x is near a boundary. */
static double wide_half_sum(double x, double sign)
{
    sbi_wide falling = sbi_wide_mul(sbi_wide_of(sign), sbi_wide_exp(sbi_wide_of(-x)));
    return sbi_wide_to_odd(sbi_wide_scale(sbi_wide_add(sbi_wide_exp(sbi_wide_of(x)), falling), -1));
}

/* log(|x| + sqrt(x^2 + c)), with the sign of x. */
static double wide_inverse(double x, double c)
{
    sbi_wide a = sbi_wide_of(fabs(x));
    sbi_wide root = sbi_wide_sqrt(sbi_wide_add(sbi_wide_mul(a, a), sbi_wide_of(c)));
    return copysign(sbi_wide_to_odd(sbi_wide_log(sbi_wide_add(a, root))), x);
}

static double sinh_precise(double x)
{
    double y = Sleef_sinh_u10(x);
    return sbi_decides(y, SBI_SLEEF_ULPS) ? y : wide_half_sum(x, -1);
}

/* sinh(a) = (u + u / (u + 1)) / 2, with u = e^a - 1. */
SBI_INLINE vf32 sinh_f32(vf32 x)
{
    vf32 a = lesser(90.0F, absolute(x));
    vf64 u = expm1_lanes(widen(a));
    vf64 y = mul_add(u, 0.5, divide(u, mul_add(u, 2.0, 2.0)));
    return one_nan(bit_or(round_normal(y, EXP2M1_ERROR, a, sinh_precise), sign_f32(x)));
}

static double cosh_precise(double x)
{
    double y = Sleef_cosh_u10(x);
    return sbi_decides(y, SBI_SLEEF_ULPS) ? y : wide_half_sum(x, 1);
}

SBI_INLINE vf32 cosh_f32(vf32 x)
{
    vf32 a = lesser(90.0F, absolute(x));
    vf64 e = exp2_lanes(widen(a), LOG2_E);
    vf32 y = round_normal(mul_add(e, 0.5, divide(0.5, e)), EXP2_ERROR, a, cosh_precise);
    return choose(is_nan(x), nan_f32(), y);
}

static double asinh_precise(double x)
{
    double y = Sleef_asinh_u10(x);
    return sbi_decides(y, SBI_SLEEF_ULPS) ? y : wide_inverse(x, 1);
}

/* asinh(a) = log1p(a + a^2 / (1 + sqrt(1 + a^2))) */
SBI_INLINE vf32 asinh_f32(vf32 x)
{
    vf32 size = absolute(x);
    vf64 a = widen(size);
    vf64 a2 = mul(a, a);
    vf64 excess = add(a, divide(a2, add(square_root(add(a2, 1.0)), 1.0)));
    vf32 y = round_normal(log1p_lanes(excess), LOG2_ERROR, size, asinh_precise);
    return one_nan(bit_or(with_ends(y, size, -1, 0, INFINITY, INFINITY), sign_f32(x)));
}

static double acosh_precise(double x)
{
    double y = Sleef_acosh_u10(x);
    return x <= 1 || sbi_decides(y, SBI_SLEEF_ULPS) ? y : wide_inverse(x, -1);
}

/* acosh(x) = log(x + sqrt(x^2 - 1)). The sum is at least 1 + 2^-11, so its rounding costs 2^-42. */
SBI_INLINE vf32 acosh_f32(vf32 x)
{
    vf64 a = widen(x);
    vf64 y = mul(log2_lanes(add(a, square_root(mul_sub(a, a, 1.0)))), LN2);
    return with_ends(round_normal(y, LOG2_ERROR, x, acosh_precise), x, 1, 0, INFINITY, INFINITY);
}

static double atanh_precise(double x)
{
    double y = Sleef_atanh_u10(x);
    if (sbi_decides(y, SBI_SLEEF_ULPS))
        return y;
    sbi_wide excess =
        sbi_wide_div(sbi_wide_of(2 * x), sbi_wide_sub(sbi_wide_of(1), sbi_wide_of(x)));
    return sbi_wide_to_odd(sbi_wide_scale(sbi_wide_log1p(excess), -1));
}

/* atanh(x) = log((1 + x) / (1 - x)) / 2. That quotient only picks p, and
 * s = ((p + 1) x - (p - 1)) / ((p + 1) - (p - 1) x), which is x itself near 0. */
SBI_INLINE vf32 atanh_f32(vf32 x)
{
    vf64 minus_k;
    vf64 p = nearest_power_of_two(widen(divide(add(x, 1.0F), sub(1.0F, x))), &minus_k);
    vf64 above = add(p, 1.0);
    vf64 below = sub(p, 1.0);
    vf64 s = divide(mul_sub(above, widen(x), below), neg_mul_add(below, widen(x), above));
    vf32 y = round_normal(mul(log2_of_parts(s, minus_k), LN2 / 2), LOG2_ERROR, x, atanh_precise);
    return with_ends(y, x, -1, -INFINITY, 1, INFINITY);
}

#endif
