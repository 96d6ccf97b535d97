/* sinh and cosh, correctly rounded: 2^(e - 1) (E +- 2^-2e / E), with exp|x| = 2^e E by exp_core.h.
 *
 * Both terms have E's relative error, which shrinks with r^2 down to 2^-93; the reciprocal and the
 * sum add 2^-102. For sinh they cancel near 0, so the bound is on the sum of their sizes. Beyond
 * e = 64 the second term is taken too large, but stays below 2^-128. */
#ifndef SBI_KERNELS_F64_HYPERBOLIC_H
#define SBI_KERNELS_F64_HYPERBOLIC_H

#include "kernels/f64/double_word.h"
#include "kernels/f64/exp_core.h"

static const double HYPERBOLIC_OVERFLOWS = 711;

SBI_INLINE vf64 half_sum_estimate(vf64 x, double sign, vf64 *low, vf64 *error, vu64 *power)
{
    vf64 shifted_k = exp_shifted_k(x);
    vf64 r_high;
    vf64 q;
    vf64 e_low;
    vf64 t = exp_reduce(x, shifted_k, &r_high, &q);
    vf64 e = exp_rebuild(t, t, r_high, q, &e_low);
    e = normalized(e, &e_low);
    *power = exp_power(sub(shifted_k, 1.0));

    vu64 capped = exp_power(lesser(shifted_k, EXP_SHIFT + 64));
    vf64 weight = float_of_bits(sub(splat(3 * F64_ONE_BITS), add(capped, capped)));
    vf64 inverse = divide(splat(1.0), e);
    vf64 second = mul(weight, inverse);
    vf64 lacking = neg_mul_add(inverse, e_low, neg_mul_add(inverse, e, 1.0));
    vf64 high = fast_two_sum(e, mul(second, sign), low);
    *low = add(*low, mul_add(mul(second, sign), lacking, e_low));
    *error = mul(add(e, second), mul_add(mul(r_high, EXP_ERROR_PER_SQUARE), r_high, 0x1p-92));
    return high;
}

SBI_INLINE vf64 sinh_estimate(vf64 x, vf64 *low, vf64 *error, vu64 *power)
{
    return half_sum_estimate(x, -1, low, error, power);
}

static double sinh_last_f64(double x)
{
    return sbi_wide_to_double(sbi_wide_sinh(sbi_wide_of(x)));
}

SBI_INLINE vf64 sinh_f64(vf64 x)
{
    m64 tiny = lt(absolute(x), ROUNDS_TO_X);
    vf64 size = choose(tiny, splat(0.5), lesser(splat(HYPERBOLIC_OVERFLOWS), absolute(x)));
    vf64 y = rounded_scaled_f64(size, all(le(size, 709.0)), sinh_estimate, sinh_last_f64);
    return one_nan(choose(tiny, x, copy_sign(y, x)));
}

SBI_INLINE vf64 cosh_estimate(vf64 x, vf64 *low, vf64 *error, vu64 *power)
{
    return half_sum_estimate(x, 1, low, error, power);
}

static double cosh_last_f64(double x)
{
    return sbi_wide_to_double(sbi_wide_cosh(sbi_wide_of(x)));
}

SBI_INLINE vf64 cosh_f64(vf64 x)
{
    vf64 size = clamp_f64(absolute(x), ROUNDS_TO_X, HYPERBOLIC_OVERFLOWS);
    return rounded_scaled_f64(size, all(le(size, 709.0)), cosh_estimate, cosh_last_f64);
}

#endif
