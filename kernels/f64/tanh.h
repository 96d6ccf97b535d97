/* tanh|x| = E / (E + 2) with E = expm1(2|x|), correctly rounded.
 *
 * E is the sum of exp_core.h with a base of S - 1. That base is exact up to S = 2^53, and beyond it
 * an error of 1 in E moves the result by 2^-105.
 *
 * An error d in E moves the result by 2 d / (E + 2)^2, and 2 S / (E + 2)^2 < 0.501, so the error is
 * below 0.51 EXP_ERROR_PER_SQUARE r^2. The terms that do not shrink with r, those of the division
 * included, are below 2^-84 of the result. */
#ifndef SBI_KERNELS_F64_TANH_H
#define SBI_KERNELS_F64_TANH_H

#include "kernels/f64/exp_core.h"

static const double TANH_ONE_LIMIT = 20; /* tanh rounds to 1 from here up */

/* For 0 <= x <= TANH_ONE_LIMIT. */
SBI_INLINE vf64 tanh_estimate(vf64 x, vf64 *low, vf64 *error)
{
    vf64 twice = add(x, x);
    vf64 shifted_k = exp_shifted_k(twice);
    vf64 r_high;
    vf64 q;
    vf64 t = exp_reduce(twice, shifted_k, &r_high, &q);
    vf64 s = mul(t, float_of_bits(exp_power(shifted_k)));
    vf64 e_low;
    vf64 e = exp_rebuild(sub(s, 1.0), s, r_high, q, &e_low);
    e = fast_two_sum(e, e_low, &e_low);

    vf64 d_low;
    vf64 d = sorted_two_sum(e, 2.0, &d_low);
    vf64 inverse = divide(splat(1.0), d);
    vf64 y = mul(e, inverse);
    vf64 remainder = add(neg_mul_add(y, d, e), neg_mul_add(y, add(d_low, e_low), e_low));
    *low = mul(remainder, inverse);
    *error = mul_add(mul(r_high, 0.51 * EXP_ERROR_PER_SQUARE), r_high, mul(y, 0x1p-83));
    return y;
}

static double tanh_last_f64(double x)
{
    return sbi_wide_to_double(sbi_wide_tanh(sbi_wide_of(x)));
}

SBI_INLINE vf64 tanh_f64(vf64 x)
{
    /* tanh rounds to x near 0. */
    m64 tiny = lt(absolute(x), 0x1p-27);
    vf64 size = drop(tiny, lesser(splat(TANH_ONE_LIMIT), absolute(x)));
    vf64 low;
    vf64 error;
    m64 open;
    vf64 high = tanh_estimate(size, &low, &error);
    vf64 y = round_estimate(high, low, error, &open);
    y = refined_f64(y, open, size, tanh_last_f64);
    return one_nan(choose(tiny, x, copy_sign(y, x)));
}

#endif
