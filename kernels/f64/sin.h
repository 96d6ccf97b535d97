/* sin, cos and tan, correctly rounded.
 *
 * |x| = k pi / 256 + r, with |r| <= 0.00614. The table gives S and C, the sine and cosine of k's
 * angle modulo pi, and
 *
 *     sin = S + C r + r^2 (S (cos r - 1) / r^2 + C r (sin r - r) / r^3).
 *
 * Both quotients are three terms of their series, within 2^-59. cos has C and -S for S and C.
 *
 * The reduction takes pi / 256 in three doubles. The first product and difference are exact, and r
 * is within 2^-125, and 2^-102 of itself; turns.h does as well for huge angles.
 *
 * Error, in units of r^2 u: the term in S is S / 2 and passes through 5.5 roundings, counting Ziv's
 * test and the low parts left out; the one in C is C r / 6 and through 11.5. |S| is at most twice
 * the result, and |C r| at most once, which makes less than 7.5 times the result. In tan, only one
 * of the two comes near that, and the other stays below 3. */
#ifndef SBI_KERNELS_F64_SIN_H
#define SBI_KERNELS_F64_SIN_H

#include "kernels/f64/double_word.h"
#include "kernels/f64/turns.h"
#include "src/base/lanes/pairs.h"

static const double COS_TAIL[] = {-1.0 / 2, 1.0 / 24, -1.0 / 720};
static const double SIN_TAIL[] = {-1.0 / 6, 1.0 / 120, -1.0 / 5040};

/* Returns k, in the low bits, for a finite x >= 0. */
SBI_INLINE vu64 sin_reduce(vf64 x, vf64 *r, vf64 *r_low)
{
    vf64 shifted_k = mul_add(x, SIN_STEPS_PER_RADIAN, INTEGER_SHIFT_F64);
    vf64 k = sub(shifted_k, INTEGER_SHIFT_F64);
    vf64 second_low;
    vf64 second = two_product(k, splat(-SIN_STEP[1]), &second_low);
    *r = fast_two_sum(neg_mul_add(k, SIN_STEP[0], x), second, r_low);
    *r_low = add(*r_low, neg_mul_add(k, SIN_STEP[2], second_low));
    m64 huge = ge(x, HUGE_ANGLE);
    if (SBI_LIKELY(!any(huge)))
        return bits_of(shifted_k);

    double lanes[4 * MAX_LANES] SBI_ALIGNED;
    uint64_t steps[MAX_LANES] SBI_ALIGNED;
    store(lanes + 3 * LANES, x);
    split_turns(lanes + 3 * LANES, steps, lanes);
    vf64 part_low;
    vf64 part = fast_two_sum(load(lanes), load(lanes + LANES), &part_low);
    part = fast_two_sum(part, add(part_low, load(lanes + 2 * LANES)), &part_low);
    vf64 rest_low;
    vf64 rest = pair_product(part, part_low, splat(SIN_STEP[0]), splat(SIN_STEP[1]), &rest_low);
    *r = choose(huge, normalized(rest, &rest_low), *r);
    *r_low = choose(huge, rest_low, *r_low);
    return choose(huge, load(steps), bits_of(shifted_k));
}

/* S cos(r) + C sin(r). S less the high part is a double: by Sterbenz's lemma, or as S is 0. */
SBI_INLINE vf64 rotated(vf64 s, vf64 s_low, vf64 c, vf64 c_low, vf64 r, vf64 r_low, vf64 *low)
{
    vf64 r2 = mul(r, r);
    vf64 rest;
    vf64 high = product_sum(c, r, s, &rest);
    vf64 small = mul_add(neg_mul_add(s, r, c), r_low, mul_add(c_low, r, add(s_low, rest)));
    vf64 odd = mul(mul(c, r), POLYNOMIAL_F64(r2, SIN_TAIL));
    *low = mul_add(r2, mul_add(s, POLYNOMIAL_F64(r2, COS_TAIL), odd), small);
    return high;
}

/* Of sin(x + steps pi / 256). */
SBI_INLINE vf64 shifted_sine_estimate(vf64 x, uint64_t steps, vf64 *low, vf64 *error)
{
    vf64 r;
    vf64 r_low;
    vf64 s_low;
    vf64 c_low;
    vu64 k = add(sin_reduce(x, &r, &r_low), steps);
    vf64 s = gather_pair(SIN_TABLE, bit_and(k, 255), &s_low);
    vf64 c = gather_pair(&SIN_TABLE[256], bit_and(k, 255), &c_low);
    vf64 high = rotated(s, s_low, c, c_low, r, r_low, low);
    *error = mul_add(absolute(high), mul_add(mul(r, r), 7.5 * 0x1p-53, 0x1p-99), 0x1p-124);
    vf64 sign = bit_and(float_of_bits(shift_left(k, 55)), -0.0);
    *low = bit_xor(*low, sign);
    return bit_xor(high, sign);
}

SBI_INLINE vf64 sin_estimate(vf64 x, vf64 *low, vf64 *error)
{
    return shifted_sine_estimate(x, 0, low, error);
}

static double sin_last_f64(double x)
{
    return sbi_wide_to_double(sbi_wide_sin(wide_angle(x)));
}

SBI_INLINE vf64 sin_f64(vf64 x)
{
    return rounded_odd_f64(x, DBL_MAX, nan_f64(), sin_estimate, sin_last_f64);
}

SBI_INLINE vf64 cos_estimate(vf64 x, vf64 *low, vf64 *error)
{
    return shifted_sine_estimate(x, 128, low, error);
}

static double cos_last_f64(double x)
{
    return sbi_wide_to_double(sbi_wide_cos(wide_angle(x)));
}

SBI_INLINE vf64 cos_f64(vf64 x)
{
    m64 finite = le(absolute(x), DBL_MAX);
    vf64 size = greater(keep(finite, absolute(x)), ROUNDS_TO_X); /* cos is 1 up to there */
    return choose(finite, rounded_f64(size, cos_estimate, cos_last_f64), nan_f64());
}

SBI_INLINE vf64 tan_estimate(vf64 x, vf64 *low, vf64 *error)
{
    vf64 r;
    vf64 r_low;
    vf64 s_low;
    vf64 c_low;
    vu64 row = bit_and(sin_reduce(x, &r, &r_low), 255);
    vf64 s = gather_pair(SIN_TABLE, row, &s_low);
    vf64 c = gather_pair(&SIN_TABLE[256], row, &c_low);
    vf64 n_low;
    vf64 d_low;
    vf64 n = rotated(s, s_low, c, c_low, r, r_low, &n_low);
    vf64 d = rotated(c, c_low, negate(s), negate(s_low), r, r_low, &d_low);
    n = normalized(n, &n_low);
    d = normalized(d, &d_low);
    vf64 y = pair_quotient(n, n_low, d, d_low, low);
    /* An error in r counts 1 + y^2 times. */
    vf64 relative = mul_add(mul(r, r), 10.5 * 0x1p-53, mul_add(absolute(y), 0x1p-123, 0x1p-97));
    *error = mul_add(absolute(y), relative, 0x1p-123);
    return y;
}

static double tan_last_f64(double x)
{
    return sbi_wide_to_double(sbi_wide_tan(wide_angle(x)));
}

SBI_INLINE vf64 tan_f64(vf64 x)
{
    return rounded_odd_f64(x, DBL_MAX, nan_f64(), tan_estimate, tan_last_f64);
}

#endif
