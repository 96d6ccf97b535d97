/* expm1(x), correctly rounded: the sum of exp_core.h with a base of S - 1, held as two doubles.
 *
 * The error bound shrinks with r^2, so it is relative near 0, where S = 1. Adding the base's low
 * part rounds once more: 1/2 S r^2 u. The terms that do not shrink are below 2^-84 of the result.
 * Everything is halved, since S may be 2^1024 while the result is finite. */
#ifndef SBI_KERNELS_F64_EXPM1_H
#define SBI_KERNELS_F64_EXPM1_H

#include "kernels/f64/exp_core.h"

/* Of expm1(x) / 2, for -40 <= x <= 710 and |x| >= 2^-54. */
SBI_INLINE vf64 expm1_estimate(vf64 x, vf64 *low, vf64 *error)
{
    vf64 shifted_k = exp_shifted_k(x);
    vf64 r_high;
    vf64 q;
    vf64 t = exp_reduce(x, shifted_k, &r_high, &q);
    vf64 s = mul(t, float_of_bits(exp_power(sub(shifted_k, 1.0))));
    /* S - 1/2 splits into what came of each term (Knuth's TwoSum, for a constant). */
    vf64 base = sub(s, 0.5);
    vf64 from_half = sub(base, s);
    vf64 base_low = sub(sub(s, sub(base, from_half)), add(from_half, 0.5));
    vf64 high = exp_rebuild(base, s, r_high, q, low);
    *low = add(*low, base_low);
    vf64 shrinking = mul(mul(r_high, r_high), mul(s, EXP_ERROR_PER_SQUARE + 0x1p-54));
    *error = mul_add(absolute(high), 0x1p-83, shrinking);
    return high;
}

static double expm1_last_f64(double x)
{
    return sbi_wide_to_double(sbi_wide_expm1(sbi_wide_of(x)));
}

SBI_INLINE vf64 expm1_f64(vf64 x)
{
    /* expm1 rounds to x near 0, to -1 below -40, and to infinity from 710. */
    m64 tiny = lt(absolute(x), 0x1p-54);
    vf64 clamped = drop(tiny, clamp_f64(x, -40, 710));
    vf64 low;
    vf64 error;
    m64 open;
    vf64 high = expm1_estimate(clamped, &low, &error);
    vf64 half = round_estimate(high, low, error, &open);
    vf64 y = bit_or(add(half, half), keep(tiny, x));
    return one_nan(refined_f64(y, open, clamped, expm1_last_f64));
}

#endif
