/* The error function: a series up to |x| = 6, where erfc is 2^-55, and a continued fraction beyond.
 * Both are kept as a numerator and a denominator, and divided once. */
#include "src/base/wide/internal.h"

#include <math.h>

/* 2 exp(-x^2) / sqrt(pi) */
static sbi_wide slope(sbi_wide x)
{
    return sbi_wide_mul(sbi_wide_two_over_sqrt_pi, sbi_wide_exp(sbi_wide_neg(sbi_wide_mul(x, x))));
}

/* erf(x) = slope(x) * x * (1 + 2x^2 / 3 + (2x^2)^2 / (3 * 5) + ...), with no cancellation. */
static sbi_wide erf_series(sbi_wide x)
{
    if (sbi_wide_is_zero(x))
        return x;
    sbi_wide ratio = sbi_wide_scale(sbi_wide_mul(x, x), 1);
    sbi_wide term = x;
    sbi_wide numerator = x;
    sbi_wide denominator = WIDE_ONE;
    for (int odd = 3; term.exponent > numerator.exponent - 232; odd += 2) {
        sbi_wide factor = sbi_wide_of(odd);
        term = sbi_wide_mul(term, ratio);
        numerator = sbi_wide_add(sbi_wide_mul(numerator, factor), term);
        denominator = sbi_wide_mul(denominator, factor);
    }
    return sbi_wide_mul(slope(x), sbi_wide_div(numerator, denominator));
}

/* erfc(x) = slope(x) / 2 / (x + (1/2) / (x + (2/2) / (x + (3/2) / ...))), for x >= 6. */
static sbi_wide erfc_fraction(sbi_wide x)
{
    sbi_wide numerator = x;
    sbi_wide denominator = WIDE_ONE;
    for (int level = 100; level > 0; level--) {
        sbi_wide part = sbi_wide_mul(sbi_wide_of(0.5 * level), denominator);
        denominator = numerator;
        numerator = sbi_wide_add(sbi_wide_mul(x, numerator), part);
    }
    return sbi_wide_mul(sbi_wide_scale(slope(x), -1), sbi_wide_div(denominator, numerator));
}

sbi_wide sbi_wide_erf(sbi_wide x)
{
    double size = fabs(sbi_wide_to_odd(x));
    if (size < 6)
        return erf_series(x);
    /* From 16 on, erfc only decides the last bit. */
    sbi_wide y =
        sbi_wide_sub(WIDE_ONE, erfc_fraction(size < 16 ? sbi_wide_abs(x) : sbi_wide_of(16)));
    y.negative = x.negative;
    return y;
}

sbi_wide sbi_wide_erfc(sbi_wide x)
{
    return sbi_wide_to_odd(x) >= 6 ? erfc_fraction(x) : sbi_wide_sub(WIDE_ONE, sbi_wide_erf(x));
}
