/* pow(x, y) = 2^(y log2|x|), correctly rounded, with the special values of C's Annex F.
 *
 * Error: log2|x| is within 2^-50, from a longer polynomial than log's (2^-52) and four roundings. A
 * result that neither overflows nor vanishes has |t| = |y log2|x|| <= 150, so t is within 2^-42.6,
 * which adds 2^-43.1 to the exponential's 2^-40.2. The sum is below POW_ERROR.
 *
 * Only a rational power can be a tie, and rational_power finds all that are. For the rest, the last
 * stage could fail only within 2^-190 of a boundary; among 2^64 pairs that has a chance below
 * 2^-100.
 */
#ifndef SBI_KERNELS_F32_POW_H
#define SBI_KERNELS_F32_POW_H

#include "kernels/f32/exponential.h"
#include "kernels/f32/logarithm.h"
#include "kernels/f64/rounding.h"
#include "kernels/power.h"

/* 2 atanh(s) / (s ln 2) in s^2, within 2^-52. */
static const double POW_LOG2[] = {0x1.71547652b82ffp1,  0x1.ec709dc39c9ddp-1, 0x1.2776c516aa317p-1,
                                  0x1.a6175675f4352p-2, 0x1.484fac759c406p-2, 0x1.0bb7b2cee942fp-2,
                                  0x1.f185d843e6934p-3};
static const double POW_ERROR = 0x1p-39;

static double pow_precise(double x, double y)
{
    double a = fabs(x);
    if (a == 0 || !isfinite(a) || !isfinite(y))
        return Sleef_pow_u10(x, y);
    double sign = x < 0 && fabs(fmod(y, 2)) == 1 ? -1 : 1;
    sbi_wide exact;
    if (rational_power(a, y, &exact))
        return sign * sbi_wide_to_odd(exact);
    double power = Sleef_pow_u10(a, y);
    if (sbi_decides(power, SBI_SLEEF_ULPS))
        return sign * power;
    return sign * sbi_wide_to_odd(sbi_wide_pow(sbi_wide_of(a), sbi_wide_of(y)));
}

SBI_INLINE vf64 long_log2_lanes(vf64 x)
{
    vf64 minus_k;
    vf64 p = nearest_power_of_two(x, &minus_k);
    vf64 s = divide(sub(x, p), add(x, p));
    return mul_sub(s, polynomial_by_pairs(mul(s, s), POW_LOG2, SBI_COUNT(POW_LOG2)), minus_k);
}

/* exp2_lanes with a shorter chain, since a call on one register waits for every step of this
 * kernel. */
SBI_INLINE vf64 short_exp2_lanes(vf64 t)
{
    vf64 power;
    vf64 r = split_exponent(t, 1, &power);
    return mul(polynomial_by_pairs(r, EXP2, SBI_COUNT(EXP2)), power);
}

/* The sign, and the cases that are NaN or 1, where x is not positive or something is not finite. */
SBI_INLINE vf32 pow_with_specials(vf32 magnitude, vf32 x, vf32 y)
{
    vf32 half = mul(y, 0.5F);
    m32 integer = eq(round_even(y), y);
    m32 odd = both(integer, invert(eq(round_even(half), half)));
    m32 no_real_power = both(both(lt(x, 0.0F), gt(x, -INFINITY)), invert(integer));
    m32 undefined = either(no_real_power, either(is_nan(x), is_nan(y)));
    vf32 power = choose(undefined, nan_f32(), bit_or(magnitude, keep(odd, sign_f32(x))));
    return choose(either(eq(x, 1.0F), eq(y, 0.0F)), 1.0F, power);
}

SBI_INLINE vf32 pow_f32(vf32 x, vf32 y)
{
    vf32 a = absolute(x);
    bool ordinary = all(both(both(gt(x, 0.0F), lt(x, INFINITY)), lt(absolute(y), INFINITY)));
    vf64 log2_a = long_log2_lanes(widen(a));
    vf32 finite_y = y;
    if (SBI_UNLIKELY(!ordinary)) {
        /* Huge numbers stand in for infinities, so that a product with 0 is 0. */
        log2_a = choose(widen_mask(eq(a, 0.0F)), -0x1p200,
                        choose(widen_mask(eq(a, INFINITY)), 0x1p200, log2_a));
        finite_y = clamp_f32(y, -FLT_MAX, FLT_MAX);
    }
    vf64 t = mul(log2_a, widen(finite_y));
    if (SBI_UNLIKELY(!all(le(absolute(t), 160.0))))
        t = greater(lesser(t, 160.0), -160.0);
    vf32 magnitude = round_any2(short_exp2_lanes(t), POW_ERROR, a, y, pow_precise);
    return SBI_LIKELY(ordinary) ? magnitude : pow_with_specials(magnitude, x, y);
}

#endif
