/* tgamma and lgamma, correctly rounded, by gamma_core.h.
 *
 * tgamma takes the steps for every x. Up to 185 of them add less than 2^-91 to R's error, which is
 * relative to R >= 0.56.
 *
 * lgamma is the logarithm of that number, so the same error is an absolute one; it shrinks with t
 * at the roots 1 and 2. From 16 up, with w = 1 / x,
 *
 *     lgamma(x) = x (log x - 1) - (log x) / 2 + log(2 pi) / 2 + w / 12 - w^3 / 360 + ...
 *
 * The series has three roundings, and two more as a low part. Its first term left out is below
 * 2^-70. From -16 down, lgamma(x) = log|Gamma(t) / (x R(-t))| - lgamma(-x). Where these cancel, the
 * bound stays absolute, and leaves the lane open. */
#ifndef SBI_KERNELS_F64_GAMMA_H
#define SBI_KERNELS_F64_GAMMA_H

#include "kernels/f64/gamma_core.h"
#include "kernels/f64/inverse_hyperbolic.h"

static const double LGAMMA_SERIES[] = {1.0 / 12,   -1.0 / 360,      1.0 / 1260, -1.0 / 1680,
                                       1.0 / 1188, -691.0 / 360360, 1.0 / 156,  -3617.0 / 122400};

/* Gamma rounds to 0 from here down, and overflows from there up. */
static const double TGAMMA_ZERO_LIMIT = -185;
static const double TGAMMA_OVERFLOWS = 172;
static const double LGAMMA_FINITE_LIMIT = 0x1.754d9278b51a7p+1014;

/* |Gamma(x)| / 2^e, between those limits. The scale keeps the product of the factors in range. */
SBI_INLINE vf64 gamma_size(vf64 x, vf64 *low, vf64 *relative_error, vu64 *power)
{
    vf64 n = round_even(x);
    vf64 t = sub(x, n);
    vf64 direction;
    vf64 count;
    vf64 factor = first_factor(x, n, &direction, &count);
    m64 tiny = lt(absolute(x), 0x1p-300);
    vf64 p = choose(tiny, splat(0x1p200), 0x1p-200);
    vf64 p_low = splat(0.0);
    while (any(gt(count, 0.0))) {
        p = times_pair(choose(gt(count, 0.0), absolute(factor), 1.0), p, p_low, &p_low);
        count = sub(count, 1.0);
        factor = add(factor, direction);
    }
    p = normalized(p, &p_low);

    vf64 r_low;
    vf64 d_low;
    vf64 r = rgamma_polynomial(t, RGAMMA, RGAMMA_LOW, &r_low);
    m64 above = gt(n, 0.0);
    vf64 d = pair_product(r, r_low, choose(above, splat(1.0), p), drop(above, p_low), &d_low);
    *power = bits_of(choose(either(above, tiny), splat(0x1p200), 0x1p-200));
    *relative_error = mul_add(absolute(t), RGAMMA_ERROR / 0.56, 0x1p-90);
    return pair_quotient(choose(above, p, 1.0), keep(above, p_low), d, d_low, low);
}

/* Of |Gamma(x)| / 2^e. */
SBI_INLINE vf64 tgamma_estimate(vf64 x, vf64 *low, vf64 *error, vu64 *power)
{
    vf64 high = gamma_size(x, low, error, power);
    *error = mul(*error, high);
    return high;
}

static double tgamma_size_last(double x)
{
    return sbi_wide_to_double(wide_gamma_size(x));
}

/* Between -1 and 0, -3 and -2, and so on. */
SBI_INLINE m64 gamma_is_negative(vf64 x)
{
    return both(lt(x, 0.0), lt(neg_mul_add(round_even(mul(x, 0.5)), 2.0, x), 0.0));
}

SBI_INLINE vf64 tgamma_f64(vf64 x)
{
    m64 pole = is_gamma_pole(x);
    m64 inside = both(both(gt(x, TGAMMA_ZERO_LIMIT), lt(x, TGAMMA_OVERFLOWS)), invert(pole));
    vf64 held = choose(inside, x, 1.5);
    bool normal = all(both(gt(absolute(held), 0x1p-1000), lt(absolute(held), 170.0)));
    vf64 y = rounded_scaled_f64(held, normal, tgamma_estimate, tgamma_size_last);
    if (SBI_LIKELY(all(both(inside, gt(x, 0.0)))))
        return y;
    y = choose(inside, y, keep(gt(x, 0.0), splat(F64_INFINITY)));
    y = choose(either(pole, is_nan(x)), nan_f64(), choose(gamma_is_negative(x), negate(y), y));
    return choose(eq(x, 0.0), copy_sign(splat(F64_INFINITY), x), y);
}

/* Of lgamma(z), for z >= STIRLING_FROM. */
SBI_INLINE vf64 stirling_estimate(vf64 z, vf64 *low, vf64 *error)
{
    vf64 log_low;
    vf64 log_high = corrected_log(bits_of(z), splat(0.0), &log_low, error);
    log_high = normalized(log_high, &log_low);
    vf64 w = divide(splat(1.0), lesser(z, 0x1p100));
    vf64 series = mul(w, polynomial_by_pairs(mul(w, w), LGAMMA_SERIES, SBI_COUNT(LGAMMA_SERIES)));
    vf64 rest_low;
    vf64 rest = pair_sum(mul(log_high, -0.5), mul(log_low, -0.5), splat(HALF_LOG_TWO_PI[0]),
                         splat(HALF_LOG_TWO_PI[1]), &rest_low);
    vf64 high = times_pair(z, sub(log_high, 1.0), log_low, low);
    high = pair_sum(high, *low, rest, rest_low, low);
    *low = add(*low, series);
    *error = mul_add(*error, z, mul_add(series, 6 * 0x1p-53, 0x1p-70));
    return high;
}

/* For a finite x up to LGAMMA_FINITE_LIMIT that is no pole. */
SBI_INLINE vf64 lgamma_estimate(vf64 x, vf64 *low, vf64 *error)
{
    m64 far = ge(absolute(x), STIRLING_FROM);
    m64 large = ge(x, STIRLING_FROM);
    m64 reflected = le(x, -STIRLING_FROM);
    vf64 z = greater(absolute(x), STIRLING_FROM);
    vf64 high = splat(0.0);
    *low = *error = high;
    if (!all(large)) {
        vf64 t = choose(large, splat(0.5), sub(x, round_even(x)));
        vf64 g_low;
        vf64 g_error;
        vu64 power;
        vf64 g = gamma_size(choose(far, t, x), &g_low, &g_error, &power);
        if (any(reflected)) {
            vf64 d_low;
            vf64 d = rgamma_polynomial(keep(reflected, negate(t)), RGAMMA, RGAMMA_LOW, &d_low);
            d = times_pair(choose(reflected, z, 1.0), d, d_low, &d_low);
            g = pair_quotient(g, g_low, d, d_low, &g_low);
            g_error = add(g_error, g_error);
        }
        g = normalized(g, &g_low);
        vu64 bits = add(bits_of(g), sub(power, F64_ONE_BITS));
        high = drop(large, corrected_log(bits, divide(g_low, g), low, error));
        *low = drop(large, *low);
        *error = drop(large, add(*error, g_error));
    }
    if (any(far)) {
        vf64 s_low;
        vf64 s_error;
        vf64 s = stirling_estimate(z, &s_low, &s_error);
        vf64 sign = keep(far, copy_sign(splat(1.0), x));
        high = pair_sum(high, *low, mul(s, sign), mul(s_low, sign), low);
        *error = mul_add(keep(far, s_error), 1.25, *error);
    }
    return high;
}

static double lgamma_last_f64(double x)
{
    return sbi_wide_to_double(wide_lgamma(x));
}

SBI_INLINE vf64 lgamma_f64(vf64 x)
{
    m64 root = either(eq(x, 1.0), eq(x, 2.0));
    m64 inside = both(le(x, LGAMMA_FINITE_LIMIT), invert(either(is_gamma_pole(x), root)));
    vf64 y = rounded_f64(choose(inside, x, STIRLING_FROM), lgamma_estimate, lgamma_last_f64);
    if (SBI_LIKELY(all(inside)))
        return y;
    return choose(inside, y, choose(is_nan(x), nan_f64(), drop(root, splat(F64_INFINITY))));
}

#endif
