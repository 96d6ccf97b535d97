/* exp_fast, and sigmoid_fast and tanh_fast, which build on it.
 *
 * x = k ln 2 + r for an integer k, and exp(r) = 1 + r + r^2 P(r). There is no table. The bounds
 * below use u = 2^-53, and add the worst case of every rounding. */
#ifndef SBI_F64_EXP_FAST_H
#define SBI_F64_EXP_FAST_H

#include "kernels/f64/exp.h"
#include "kernels/f64/tanh.h"

/* Added to k, this leaves k + 1023 in the low bits. */
static const double EXP_FAST_SHIFT = 0x1.8p52 + 1023;

SBI_INLINE vf64 exp_fast_power(vf64 shifted_k)
{
    return float_of_bits(shift_left(bits_of(shifted_k), 52));
}

/* Returns expm1(r), within 0.95 u: 0.36 from rounding r, 0.25 from the last step, and 0.34 from
 * r^2 P(r). */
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
    /* 2^k in two factors, both normal. Lanes that round to 0 skip the slow underflow. */
    vf64 p = exp_fast_reduce(clamp_f64(x, EXP_ZERO_LIMIT, 710), &shifted_k);
    vf64 first = mul(add(p, 1.0), exp_fast_power(sub(shifted_k, copy_sign(splat(64.0), x))));
    vf64 second = choose(lt_signed(bits_of(x), 0), splat(0x1p-64), 0x1p64);
    return one_nan(mul(first, drop(le(x, EXP_ZERO_LIMIT), second)));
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
