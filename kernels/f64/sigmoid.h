/* sigmoid(x) = 1 / D with D = 1 + exp(-x), correctly rounded.
 *
 * D is the sum of exp_core.h with a base of S + 1. S is capped near 2^128 and the result scaled by
 * the rest of 2^-e; the 1 is then too large, but by less than 2^-127 D.
 *
 * Relative error: EXP_ERROR S / D, where S < 1.002 D; an eighth more for adding the base's low
 * part; and 2^-103 from the one Newton step that corrects 1 / D. That is below 1.25 EXP_ERROR. */
#ifndef SBI_KERNELS_F64_SIGMOID_H
#define SBI_KERNELS_F64_SIGMOID_H

#include "kernels/f64/exp.h"

/* Of sigmoid(x + x_low) / 2^e, with e as round_scaled_estimate takes it, for -760 <= x <= 45. */
SBI_INLINE vf64 sigmoid_of_pair(vf64 x, vf64 x_low, vf64 *low, vf64 *error, vu64 *power)
{
    vf64 shifted_k = exp_shifted_k(negate(x));
    vf64 r_high;
    vf64 q;
    vf64 t = exp_reduce_pair(negate(x), negate(x_low), shifted_k, &r_high, &q);
    vu64 capped = exp_power(lesser(shifted_k, EXP_SHIFT + 128));
    *power = add(sub(capped, exp_power(shifted_k)), F64_ONE_BITS);
    vf64 s = mul(t, float_of_bits(capped));

    vf64 base_low;
    vf64 d_low;
    vf64 d = exp_rebuild(sorted_two_sum(s, 1.0, &base_low), s, r_high, q, &d_low);
    d = fast_two_sum(d, add(d_low, base_low), &d_low);

    vf64 y = divide(splat(1.0), d);
    *low = mul(y, neg_mul_add(y, d_low, neg_mul_add(y, d, 1.0)));
    *error = mul(y, 1.25 * EXP_ERROR);
    return y;
}

SBI_INLINE vf64 sigmoid_estimate(vf64 x, vf64 *low, vf64 *error, vu64 *power)
{
    return sigmoid_of_pair(x, splat(0.0), low, error, power);
}

static double sigmoid_last_f64(double x)
{
    return sbi_wide_to_double(sbi_wide_sigmoid(sbi_wide_of(x)));
}

SBI_INLINE vf64 sigmoid_f64(vf64 x)
{
    /* sigmoid rounds to 1 from 40 up. */
    vf64 clamped = clamp_f64(x, EXP_ZERO_LIMIT, 40);
    bool normal = all(ge(clamped, -EXP_NORMAL_LIMIT));
    return rounded_scaled_f64(clamped, normal, sigmoid_estimate, sigmoid_last_f64);
}

#endif
