/* digamma, the slope of log|Gamma|, correctly rounded, by gamma_core.h.
 *
 * psi(1 + t) = -R'(t) / R(t), and each step adds or takes off 1 / (t + k). From 16 up, with
 * w = 1 / x, psi(x) = log x - w / 2 - w^2 / 12 + w^4 / 120 - ... From -16 down, the reflection
 * formula gives psi(x) = psi(1 - x) + psi(t) - psi(1 - t).
 *
 * Every bound is absolute, so lanes near a root are open. R >= 0.56 and |psi(1 + t)| < 2 carry the
 * polynomials' errors over. The series from w^2 on has five roundings, and three more as a low
 * part; its first term left out is below 2^-70. */
#ifndef SBI_KERNELS_F64_DIGAMMA_H
#define SBI_KERNELS_F64_DIGAMMA_H

#include "kernels/f64/gamma_core.h"
#include "kernels/f64/inverse_hyperbolic.h"

static const double DIGAMMA_SERIES[] = {-1.0 / 12,  1.0 / 120,     -1.0 / 252, 1.0 / 240,
                                        -1.0 / 132, 691.0 / 32760, -1.0 / 12,  3617.0 / 8160};

/* No reciprocal is within 2^-107 of a boundary, so below this psi rounds like -1 / x. */
static const double DIGAMMA_TINY = 0x1p-110;

SBI_INLINE vf64 reciprocal_pair(vf64 x, vf64 *low)
{
    vf64 w = divide(splat(1.0), x);
    *low = mul(neg_mul_add(w, x, 1.0), w);
    return w;
}

/* Of psi(x), by the steps. */
SBI_INLINE vf64 stepped_digamma(vf64 x, vf64 *low, vf64 *error)
{
    vf64 n = round_even(x);
    vf64 t = sub(x, n);
    vf64 r_low;
    vf64 s_low;
    vf64 r = rgamma_polynomial(t, RGAMMA, RGAMMA_LOW, &r_low);
    vf64 s = rgamma_polynomial(t, RGAMMA_SLOPE, RGAMMA_SLOPE_LOW, &s_low);
    vf64 y = pair_quotient(negate(s), negate(s_low), r, r_low, low);

    vf64 direction;
    vf64 count;
    vf64 factor = first_factor(x, n, &direction, &count);
    while (any(gt(count, 0.0))) {
        m64 active = gt(count, 0.0);
        vf64 w_low;
        vf64 w = reciprocal_pair(choose(active, mul(factor, negate(direction)), 1.0), &w_low);
        y = pair_sum(y, *low, keep(active, w), w_low, low);
        count = sub(count, 1.0);
        factor = add(factor, direction);
    }
    *error = mul_add(absolute(t), (RGAMMA_SLOPE_ERROR + 2 * RGAMMA_ERROR) / 0.56,
                     mul_add(absolute(y), 0x1p-100, 0x1p-95));
    return y;
}

/* Of psi(x) for x >= STIRLING_FROM, and of psi(1 - x) for x <= -STIRLING_FROM. */
SBI_INLINE vf64 far_digamma(vf64 x, vf64 *low, vf64 *error)
{
    vf64 high = corrected_log(bits_of(absolute(x)), splat(0.0), low, error);
    high = normalized(high, low);
    vf64 w_low;
    vf64 w = reciprocal_pair(lesser(x, 0x1p100), &w_low);
    vf64 w2 = mul(w, w);
    vf64 series = mul(w2, polynomial_by_pairs(w2, DIGAMMA_SERIES, SBI_COUNT(DIGAMMA_SERIES)));
    *error = add(*error, neg_mul_add(series, 8 * 0x1p-53, 0x1p-70));
    return pair_sum(high, *low, mul(w, -0.5), mul_add(w_low, -0.5, series), low);
}

/* For a finite x that is no pole, and at least DIGAMMA_TINY in size. */
SBI_INLINE vf64 digamma_estimate(vf64 x, vf64 *low, vf64 *error)
{
    m64 far = ge(absolute(x), STIRLING_FROM);
    m64 large = ge(x, STIRLING_FROM);
    m64 reflected = le(x, -STIRLING_FROM);
    vf64 t = keep(reflected, sub(x, round_even(x)));
    vf64 high = splat(0.0);
    *low = *error = high;
    vf64 y_low;
    vf64 y_error;
    if (!all(large)) {
        vf64 from = choose(large, splat(1.0), choose(far, t, x));
        high = drop(large, stepped_digamma(from, &y_low, &y_error));
        *low = drop(large, y_low);
        *error = drop(large, y_error);
    }
    if (any(reflected)) {
        vf64 y = negate(stepped_digamma(sub(1.0, t), &y_low, &y_error));
        high = pair_sum(high, *low, keep(reflected, y), keep(reflected, negate(y_low)), low);
        *error = add(*error, keep(reflected, y_error));
    }
    if (any(far)) {
        vf64 y = far_digamma(choose(far, x, STIRLING_FROM), &y_low, &y_error);
        high = pair_sum(high, *low, keep(far, y), keep(far, y_low), low);
        *error = add(*error, keep(far, y_error));
    }
    return high;
}

static double digamma_last_f64(double x)
{
    return sbi_wide_to_double(wide_digamma(x));
}

SBI_INLINE vf64 digamma_f64(vf64 x)
{
    m64 tiny = lt(absolute(x), DIGAMMA_TINY);
    m64 inside = both(le(x, DBL_MAX), invert(either(is_gamma_pole(x), tiny)));
    vf64 y = rounded_f64(choose(inside, x, STIRLING_FROM), digamma_estimate, digamma_last_f64);
    if (SBI_LIKELY(all(inside)))
        return y;
    y = choose(inside, y, choose(gt(x, DBL_MAX), x, nan_f64()));
    return choose(tiny, divide(splat(-1.0), x), y);
}

#endif
