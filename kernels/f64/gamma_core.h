/* What tgamma, lgamma and digamma share.
 *
 * x = n + t, with n an integer and |t| <= 1/2. R(t) = 1 / Gamma(1 + t) has no pole, so one
 * polynomial gives it, and one its slope. Gamma(x + 1) = x Gamma(x) then leads from 1 + t to x, by
 * steps whose factors t + k are exact.
 *
 * Error: the first nine coefficients are double-word numbers. The table's script checks that four
 * roundings of each later term, and the terms left out, come to less than RGAMMA_ERROR |t|, or
 * RGAMMA_SLOPE_ERROR |t|. The double-word steps add less than 2^-100. */
#ifndef SBI_KERNELS_F64_GAMMA_CORE_H
#define SBI_KERNELS_F64_GAMMA_CORE_H

#include "kernels/f64/double_word.h"
#include "kernels/f64/gamma_table.h"
#include "kernels/f64/gamma_wide.h"

/* From here up in size, lgamma and digamma take Stirling's series in place of the steps. */
static const double STIRLING_FROM = 16;

/* The low part is not normalized. */
SBI_INLINE vf64 pair_sum(vf64 a, vf64 a_low, vf64 b, vf64 b_low, vf64 *low)
{
    vf64 lost;
    vf64 sum = two_sum(a, b, &lost);
    *low = add(add(a_low, b_low), lost);
    return sum;
}

/* R or its slope, normalized. */
SBI_INLINE vf64 rgamma_polynomial(vf64 t, const double *c, const double *c_low, vf64 *low)
{
    const size_t pairs = SBI_COUNT(RGAMMA_LOW);
    vf64 y = polynomial_by_pairs(t, c + pairs, SBI_COUNT(RGAMMA) - pairs);
    *low = splat(0.0);
    for (size_t i = pairs; i > 0; i--) {
        y = times_pair(t, y, *low, low);
        y = pair_sum(y, *low, splat(c[i - 1]), splat(c_low[i - 1]), low);
    }
    return normalized(y, low);
}

/* The steps' factors are first, first + *direction, ..., *count in all. They divide if n <= 0. */
SBI_INLINE vf64 first_factor(vf64 x, vf64 n, vf64 *direction, vf64 *count)
{
    m64 above = gt(n, 0.0);
    *direction = choose(above, splat(-1.0), 1.0);
    *count = absolute(sub(n, 1.0));
    return sub(x, keep(above, splat(1.0)));
}

/* 0, the negative integers, and -infinity. */
SBI_INLINE m64 is_gamma_pole(vf64 x)
{
    return both(le(x, 0.0), eq(round_even(x), x));
}

#endif
