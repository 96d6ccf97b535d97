/* sinh, cosh and their inverses, and atanh, correctly rounded. Each is written for a = |x| as a sum
 * of positive terms, which adds only a few roundings to the error of expm1, exp or log1p. A
 * subnormal result is x itself, far from any boundary. */
#ifndef SBI_KERNELS_F32_HYPERBOLIC_H
#define SBI_KERNELS_F32_HYPERBOLIC_H

#include "kernels/f32/exponential.h"
#include "kernels/f32/logarithm.h"

static double sinh_precise(double x)
{
    return sleef_or_wide(Sleef_sinh_u10(x), sbi_wide_sinh, x);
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
    return sleef_or_wide(Sleef_cosh_u10(x), sbi_wide_cosh, x);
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
    return sleef_or_wide(Sleef_asinh_u10(x), sbi_wide_asinh, x);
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
    return x <= 1 ? y : sleef_or_wide(y, sbi_wide_acosh, x);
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
    return sleef_or_wide(Sleef_atanh_u10(x), sbi_wide_atanh, x);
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
