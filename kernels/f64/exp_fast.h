/* exp_fast, and sigmoid_fast and tanh_fast, which build on it.
 *
 * x = k ln 2 + r for an integer k, and exp(r) = 1 + r + r^2 P(r). There is no table.
 *
 * With the worst case of every rounding, the errors add up to 1.3 ULP for exp, 3.4 for sigmoid and
 * 3.2 for tanh. */
#ifndef SBI_KERNELS_F64_EXP_FAST_H
#define SBI_KERNELS_F64_EXP_FAST_H

#include "kernels/f64/exp.h"
#include "kernels/f64/tanh.h"

/* Added to k, this leaves k + 1023 in the low bits. */
static const double EXP_FAST_SHIFT = 0x1.8p52 + 1023;

SBI_INLINE vf64 exp_fast_power(vf64 shifted_k)
{
    return float_of_bits(shift_left(bits_of(shifted_k), 52));
}

/* Returns expm1(r), within 1.01 u for u = 2^-53: 0.36 from rounding r, 0.25 from the last step,
 * 0.16 from evaluating r^2 P(r), and 0.24 from P itself (Sollya). For a negative r, within 0.8 u.
 */
SBI_INLINE vf64 exp_fast_reduce(vf64 x, vf64 *shifted_k)
{
    *shifted_k = mul_add(x, EXP_INV_LN2, EXP_FAST_SHIFT);
    vf64 k = sub(*shifted_k, EXP_FAST_SHIFT);
    vf64 r = neg_mul_add(k, EXP_LN2_LOW, neg_mul_add(k, EXP_LN2_HIGH, x));
    return mul_add(mul(r, r), polynomial_by_pairs(r, EXP_FAST_TAIL, SBI_COUNT(EXP_FAST_TAIL)), r);
}

SBI_INLINE vf64 exp_fast_f64(vf64 x)
{
    vf64 shifted_k;
    if (SBI_LIKELY(all(le(absolute(x), EXP_NORMAL_LIMIT)))) {
        vf64 p = exp_fast_reduce(x, &shifted_k);
        return mul(add(p, 1.0), exp_fast_power(shifted_k));
    }
    /* 2^k in two factors, both normal. A subnormal result is rounded by an addition instead, as in
     * round_scaled_estimate, since a product that underflows is slow. */
    const double least_normal = DBL_MIN * 0x1p64;
    vf64 p = exp_fast_reduce(clamp_f64(x, EXP_ZERO_LIMIT, 710), &shifted_k);
    m64 negative = lt(x, 0.0);
    vf64 y = mul(add(p, 1.0), exp_fast_power(add(shifted_k, choose(negative, splat(64.0), -64.0))));
    m64 subnormal = lt(y, least_normal);
    vu64 small = sub(bits_of(add(y, least_normal)), bits_of(splat(least_normal)));
    y = mul(drop(subnormal, y), choose(negative, splat(0x1p-64), 0x1p64));
    return one_nan(bit_or(y, keep(subnormal, float_of_bits(small))));
}

/* With t = exp(-|x|), sigmoid is 1 / (1 + t) for a positive x, and t / (1 + t) for a negative. */
SBI_INLINE vf64 sigmoid_fast_f64(vf64 x)
{
    vf64 t = exp_fast_f64(bit_or(x, -0.0));
    return one_nan(divide(choose(lt(x, 0.0), t, 1.0), add(t, 1.0)));
}

/* tanh|x| = E / (E + 2), with E = expm1(2|x|) = 2^k expm1(r) + (2^k - 1). */
SBI_INLINE vf64 tanh_fast_f64(vf64 x)
{
    vf64 size = lesser(splat(TANH_ONE_LIMIT), absolute(x));
    vf64 shifted_k;
    vf64 p = exp_fast_reduce(add(size, size), &shifted_k);
    vf64 power = exp_fast_power(shifted_k);
    vf64 e = mul_add(power, p, sub(power, 1.0));
    return one_nan(bit_or(divide(e, add(e, 2.0)), bit_and(x, -0.0)));
}

#endif
