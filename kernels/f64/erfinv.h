/* erfinv, correctly rounded.
 *
 * For 0 <= y < 1, a ratio of polynomials in sqrt(-log(1 - y^2)) gives a guess x, within 2^-24. With
 * d = (y - erf(x)) / erf'(x), Taylor's series of the inverse is
 *
 *     erfinv(y) = x + d + x d^2 + (1 + 4 x^2) d^3 / 3 + x (7 + 12 x^2) d^4 / 6 + ...
 *
 * Above 0.9 the difference is erfc(x) - (1 - y). Either way its leading parts cancel exactly.
 *
 * Error: that of erf.h's estimate, over the slope; 10 u of d, for the roundings of the slope, the
 * difference and Ziv's test; and 3/2 of the term in d^4, for all that is left out. So the guess
 * decides only how many lanes are open. */
#ifndef SBI_KERNELS_F64_ERFINV_H
#define SBI_KERNELS_F64_ERFINV_H

#include "kernels/f64/erf.h"
#include "kernels/f64/erfinv_table.h"
#include "kernels/f64/log.h"

SBI_INLINE vf64 erfinv_guess(vf64 y)
{
    vf64 low;
    vf64 error;
    vf64 high = log_estimate(bits_of(neg_mul_add(y, y, 1.0)), &low, &error);
    vf64 s = square_root(absolute(add(high, low)));
    return mul(y, divide(POLYNOMIAL_F64(s, ERFINV_TOP), POLYNOMIAL_F64(s, ERFINV_BOTTOM)));
}

/* y - erf(x), for an x near erfinv(y). */
SBI_INLINE vf64 erf_shortfall(vf64 y, vf64 x, vf64 *error)
{
    m64 near_one = gt(y, 0.9);
    vf64 low;
    vu64 power;
    vf64 high = erf_estimate(x, &low, error, &power);
    vf64 scale = float_of_bits(power);
    vf64 shortfall = neg_mul_add(low, scale, neg_mul_add(high, scale, y));
    *error = mul(*error, scale);
    if (!any(near_one))
        return shortfall;
    vf64 tail_error;
    high = erfc_estimate(x, &low, &tail_error, &power);
    scale = float_of_bits(power);
    *error = choose(near_one, mul(tail_error, scale), *error);
    return choose(near_one, mul_add(low, scale, mul_add(high, scale, sub(y, 1.0))), shortfall);
}

/* For 0 <= y < 1. Near 0 erfinv is linear, so a tiny y is scaled up. */
SBI_INLINE vf64 erfinv_estimate(vf64 y, vf64 *low, vf64 *error, vu64 *power)
{
    m64 tiny = lt(y, 0x1p-300);
    *power = bits_of(choose(tiny, splat(0x1p-200), 1.0));
    y = mul(y, choose(tiny, splat(0x1p200), 1.0));
    vf64 x = erfinv_guess(y);

    vf64 square_low;
    vf64 e_low;
    vu64 e_power;
    vf64 square = two_product(x, x, &square_low);
    vf64 e = exp_of_pair(square, square_low, &e_low, &e_power);
    vf64 inverse_slope = mul(add(e, e_low), mul(float_of_bits(e_power), 1 / TWO_OVER_ROOT_PI));
    vf64 d = mul(erf_shortfall(y, x, error), inverse_slope);
    vf64 d2 = mul(d, d);
    *low = mul_add(mul_add(mul_add(square, 4.0 / 3, 1.0 / 3), d, x), d2, d);
    vf64 quartic = mul(mul(x, absolute(d)), mul_add(square, 3.0, 1.75));
    vf64 share = mul_add(quartic, d2, 10 * 0x1p-53);
    *error = mul_add(absolute(d), share, mul(mul(*error, inverse_slope), 1.01));
    return x;
}

/* For 0 < y < 1, within 2^-155. Bisection on SLEEF's functions finds the first 48 bits, and each of
 * Newton's steps nearly doubles them. */
static inline sbi_wide wide_erfinv(double y)
{
    uint64_t bits = 0;
    for (uint64_t bit = UINT64_C(1) << 62; bit != 0; bit >>= 1) {
        double trial = sbi_f64_of_bits(bits | bit);
        if (trial < 6 && (y < 0.5 ? Sleef_erf_u10(trial) <= y : Sleef_erfc_u15(trial) >= 1 - y))
            bits |= bit;
    }
    sbi_wide x = sbi_wide_of(sbi_f64_of_bits(bits));
    sbi_wide half_root_pi = sbi_wide_scale(sbi_wide_sqrt(sbi_wide_pi()), -1);
    for (int step = 0; step < 2; step++) {
        sbi_wide inverse_slope = sbi_wide_mul(half_root_pi, sbi_wide_exp(sbi_wide_mul(x, x)));
        sbi_wide shortfall = sbi_wide_sub(sbi_wide_of(y), sbi_wide_erf(x));
        x = sbi_wide_add(x, sbi_wide_mul(shortfall, inverse_slope));
    }
    return x;
}

static double erfinv_last_f64(double y)
{
    return sbi_wide_to_double(wide_erfinv(y));
}

SBI_INLINE vf64 erfinv_f64(vf64 y)
{
    vf64 size = absolute(y);
    m64 inside = lt(size, 1.0);
    vf64 held = choose(inside, size, 0.5);
    vf64 x = rounded_scaled_f64(held, all(ge(held, 2 * DBL_MIN)), erfinv_estimate, erfinv_last_f64);
    if (SBI_LIKELY(all(inside)))
        return copy_sign(x, y);
    x = copy_sign(choose(inside, x, F64_INFINITY), y);
    return choose(le(size, 1.0), x, nan_f64());
}

#endif
