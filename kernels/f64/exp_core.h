/* The core of the exponentials: exp(x) + c as two doubles, for |x| <= 760.
 *
 * x = k ln 2 + r_high + r_low, with k = e + j/256. The table gives 2^(j/256) = T exp(tau), and tau
 * joins r_low, so that with S = 2^e T, a double,
 *
 *     exp(x) = S exp(r) = S + S r_high + S q,    r = r_high + r_low,    q = r_low + r^2 P(r).
 *
 * r_high is exact: a multiple of 2^-62 below 2^-9, or x itself. |r| <= 0.001354 and |r_low| <
 * 2^-44.
 *
 * Error, in units of S r^2 u: 1 from rounding r; 1/2 each from rounding r^2, q, the low part and
 * the ends of Ziv's test; 1.01 from evaluating P, which is near 1/2; 0.001 from P itself
 * (Sollya). The sum is below 4.1. Terms of the size of r_low add less than 2^-94 S, and nothing
 * when k = 0. An argument's own low part, of up to 2^-41, joins r_low and makes that 2^-91 S. */
#ifndef SBI_KERNELS_F64_EXP_CORE_H
#define SBI_KERNELS_F64_EXP_CORE_H

#include "kernels/f64/exp_table.h"
#include "kernels/f64/polynomials.h"
#include "kernels/f64/rounding.h"
#include "src/base/lanes/pairs.h"

/* The last place of this is 1/256. Added to k, it leaves e + 1023 and j in the low bits. */
static const double EXP_SHIFT = 0x1.8p44 + 1023;
/* The error bound above, per S r^2, and per S at the largest r. */
static const double EXP_ERROR_PER_SQUARE = 4.25 * 0x1p-53;
static const double EXP_ERROR = 0x1.06p-70;

/* k + EXP_SHIFT */
SBI_INLINE vf64 exp_shifted_k(vf64 x)
{
    return mul_add(x, EXP_INV_LN2, EXP_SHIFT);
}

/* The bits of 2^e, if that is a normal number. */
SBI_INLINE vu64 exp_power(vf64 shifted_k)
{
    return shift_left(shift_right(bits_of(shifted_k), 8), 52);
}

/* Returns T. */
SBI_INLINE vf64 exp_reduce_pair(vf64 x, vf64 x_low, vf64 shifted_k, vf64 *r_high, vf64 *q)
{
    vf64 tau;
    vf64 t = gather_pair(EXP_TABLE, bit_and(bits_of(shifted_k), 255), &tau);
    vf64 k = sub(shifted_k, EXP_SHIFT);
    *r_high = neg_mul_add(k, EXP_LN2_HIGH, x);
    vf64 r_low = neg_mul_add(k, EXP_LN2_LOW, add(tau, x_low));
    vf64 r = add(*r_high, r_low);
    *q = mul_add(mul(r, r), polynomial_by_pairs(r, EXP_TAIL, SBI_COUNT(EXP_TAIL)), r_low);
    return t;
}

/* Adding -0 changes nothing, so it costs nothing. */
SBI_INLINE vf64 exp_reduce(vf64 x, vf64 shifted_k, vf64 *r_high, vf64 *q)
{
    return exp_reduce_pair(x, splat(-0.0), shifted_k, r_high, q);
}

/* base + S (r_high + q), for a base of S, S + 1 or S - 1. In each case base - high is a double: by
 * Sterbenz's lemma, or because base is 0, or, for S - 1 at k = +-1/256, because it is a multiple of
 * 2^-62 below 2^-9. */
SBI_INLINE vf64 exp_rebuild(vf64 base, vf64 s, vf64 r_high, vf64 q, vf64 *low)
{
    vf64 rest;
    vf64 high = product_sum(s, r_high, base, &rest);
    *low = mul_add(s, q, rest);
    return high;
}

/* exp(x + x_low) / 2^e, which is between 0.99 and 2, with a low part of up to 2^-20 of it. That is
 * within EXP_ERROR of it once normalized, and within 1.25 EXP_ERROR when rounded as it is. */
SBI_INLINE vf64 exp_of_pair(vf64 x, vf64 x_low, vf64 *low, vu64 *power)
{
    vf64 shifted_k = exp_shifted_k(x);
    vf64 r_high;
    vf64 q;
    vf64 t = exp_reduce_pair(x, x_low, shifted_k, &r_high, &q);
    *power = exp_power(shifted_k);
    return exp_rebuild(t, t, r_high, q, low);
}

/* The same, normalized, and with e = 0 unless that would make it less than 2^-128. For x <= 700. */
SBI_INLINE vf64 exp_held_up(vf64 x, vf64 x_low, vf64 *low, vu64 *power)
{
    vf64 high = exp_of_pair(x, x_low, low, power);
    vu64 held = exp_power(greater(exp_shifted_k(x), EXP_SHIFT - 128));
    *power = add(sub(*power, held), F64_ONE_BITS);
    return fast_two_sum(mul(high, float_of_bits(held)), mul(*low, float_of_bits(held)), low);
}

#endif
