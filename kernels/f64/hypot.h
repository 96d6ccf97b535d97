/* hypot(a, b), correctly rounded: the root of a double-word sum of exact squares.
 *
 * With u = 2^-53, the sum is within 3 u^2 of itself and has a low part of at most 2u. The root
 * halves that error, and adds 2 u^2 each for its remainder, its division, the term left out and
 * Ziv's test. A square that underflows is below 2^-270 of the other. Ties exist; the last stage's
 * root is exact there, and no other result is within 2^-112 of a midpoint. */
#ifndef SBI_KERNELS_F64_HYPOT_H
#define SBI_KERNELS_F64_HYPOT_H

#include "kernels/f64/double_word.h"

/* For sizes with least <= most, and most moderate or 0. */
SBI_INLINE vf64 hypot_estimate(vf64 most, vf64 least, vf64 *low, vf64 *error)
{
    vf64 most_low;
    vf64 least_low;
    vf64 sum_low;
    vf64 most_squared = two_product(most, most, &most_low);
    vf64 sum = fast_two_sum(most_squared, two_product(least, least, &least_low), &sum_low);
    vf64 y = pair_root(sum, add(sum_low, add(most_low, least_low)), low);
    *error = mul(y, 10 * 0x1p-106);
    return y;
}

static double hypot_last_f64(double a, double b)
{
    sbi_wide x = sbi_wide_of(a);
    sbi_wide y = sbi_wide_of(b);
    return sbi_wide_to_double(sbi_wide_sqrt(sbi_wide_add(sbi_wide_mul(x, x), sbi_wide_mul(y, y))));
}

SBI_INLINE vf64 hypot_f64(vf64 a, vf64 b)
{
    const sbi_refiner refiner = {NULL, hypot_last_f64};
    vf64 most = greater(absolute(a), absolute(b));
    vf64 least = lesser(absolute(b), absolute(a)); /* swapped, so that a NaN reaches one of them */
    m64 finite = le(least, most);
    bool normal = all(both(is_moderate(most), finite));
    vu64 power = splat(F64_ONE_BITS);
    if (SBI_UNLIKELY(!normal)) {
        finite = both(finite, le(most, DBL_MAX));
        vf64 scale = moderating_scale(most);
        power = sub(splat(2 * F64_ONE_BITS), bits_of(scale));
        most = keep(finite, mul(most, scale));
        least = keep(finite, mul(least, scale));
    }
    vf64 low;
    vf64 error;
    m64 open;
    vf64 high = hypot_estimate(most, least, &low, &error);
    vf64 y = round_times_power(normal, high, low, error, power, &open);
    y = refined2_f64(y, open, a, b, refiner);
    if (SBI_LIKELY(normal))
        return y;
    /* An infinity wins over a NaN. */
    m64 infinite = either(gt(absolute(a), DBL_MAX), gt(absolute(b), DBL_MAX));
    return choose(finite, y, choose(infinite, splat(F64_INFINITY), nan_f64()));
}

#endif
