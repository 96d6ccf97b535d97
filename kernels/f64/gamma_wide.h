/* The gamma function and its logarithm and slope in 256 bits, for the last stages.
 *
 * Gamma(z) = Gamma(z + n) / (z (z + 1) ... (z + n - 1)), and from 128 up 15 terms of Stirling's
 * series are within 2^-193. A negative x is reflected, by Gamma(x) Gamma(-x) = -pi / (x sin(pi x)).
 * The sine's 2^-180 is then the largest error; it is absolute where a result cancels. */
#ifndef SBI_KERNELS_F64_GAMMA_WIDE_H
#define SBI_KERNELS_F64_GAMMA_WIDE_H

#include "src/base/compiler.h"
#include "src/base/wide/wide.h"

#include <math.h>

/* Bernoulli's numbers B2, B4, ... as fractions. */
/* clang-format off */
static const double BERNOULLI[][2] = {
    {1, 6}, {-1, 30}, {1, 42}, {-1, 30}, {5, 66}, {-691, 2730}, {7, 6}, {-3617, 510}, {43867, 798},
    {-174611, 330}, {854513, 138}, {-236364091, 2730}, {8553103, 6}, {-23749461029, 870},
    {8615841276005, 14322}};
/* clang-format on */

/* The sum of B(2k) / (2k z^2k) for k from 1; or that of z / (2k - 1) times each term. */
static inline sbi_wide wide_stirling_sum(sbi_wide z, bool integrated)
{
    sbi_wide inverse_square = sbi_wide_div(sbi_wide_of(1), sbi_wide_mul(z, z));
    sbi_wide sum = sbi_wide_of(0);
    for (int k = SBI_COUNT(BERNOULLI); k > 0; k--) {
        double divisor = BERNOULLI[k - 1][1] * 2 * k * (integrated ? 2 * k - 1 : 1);
        sbi_wide term = sbi_wide_div(sbi_wide_of(BERNOULLI[k - 1][0]), sbi_wide_of(divisor));
        sum = sbi_wide_mul(sbi_wide_add(sum, term), inverse_square);
    }
    return integrated ? sbi_wide_mul(sum, z) : sum;
}

/* Returns size + n, which is at least 128, and stores the product above and, if asked, its slope.
 */
static inline sbi_wide wide_raised(double size, sbi_wide *product, sbi_wide *slope)
{
    sbi_wide z = sbi_wide_of(size);
    *product = sbi_wide_of(1);
    for (int n = size < 128 ? 128 - (int)size : 0; n > 0; n--) {
        if (slope)
            *slope = sbi_wide_add(sbi_wide_mul(*slope, z), *product);
        *product = sbi_wide_mul(*product, z);
        z = sbi_wide_add(z, sbi_wide_of(1));
    }
    return z;
}

/* pi x, less whole half turns. */
static inline sbi_wide wide_half_turns(double x)
{
    return sbi_wide_mul(sbi_wide_pi(), sbi_wide_of(x - rint(x)));
}

/* These take a finite x that is no pole. */
static inline sbi_wide wide_lgamma(double x)
{
    sbi_wide divisor;
    sbi_wide z = wide_raised(fabs(x), &divisor, NULL);
    divisor = sbi_wide_mul(divisor, sbi_wide_rsqrt(sbi_wide_scale(sbi_wide_pi(), 1)));
    if (x < 0) {
        sbi_wide sine = sbi_wide_mul(sbi_wide_of(x), sbi_wide_sin(wide_half_turns(x)));
        divisor = sbi_wide_div(sbi_wide_mul(divisor, sbi_wide_pi()), sbi_wide_abs(sine));
    }
    sbi_wide y = sbi_wide_mul(sbi_wide_sub(z, sbi_wide_of(0.5)), sbi_wide_log(z));
    y = sbi_wide_add(sbi_wide_sub(y, z), wide_stirling_sum(z, true));
    y = sbi_wide_sub(y, sbi_wide_log(divisor));
    return x < 0 ? sbi_wide_neg(y) : y;
}

/* |Gamma(x)|, for |x| <= 200. A factorial may be a tie, so it is exact while it fits. */
static inline sbi_wide wide_gamma_size(double x)
{
    if (x != rint(x))
        return sbi_wide_exp(wide_lgamma(x));
    sbi_wide factorial = sbi_wide_of(1);
    for (int n = 2; n < x; n++)
        factorial = sbi_wide_mul(factorial, sbi_wide_of(n));
    return factorial;
}

static inline sbi_wide wide_digamma(double x)
{
    sbi_wide product;
    sbi_wide slope = sbi_wide_of(0);
    sbi_wide z = wide_raised(fabs(x), &product, &slope);
    sbi_wide y = sbi_wide_sub(sbi_wide_log(z), sbi_wide_div(sbi_wide_of(0.5), z));
    y = sbi_wide_sub(sbi_wide_sub(y, wide_stirling_sum(z, false)), sbi_wide_div(slope, product));
    if (x > 0)
        return y;
    sbi_wide angle = wide_half_turns(x);
    sbi_wide cotangent = sbi_wide_div(sbi_wide_cos(angle), sbi_wide_sin(angle));
    y = sbi_wide_sub(y, sbi_wide_div(sbi_wide_of(1), sbi_wide_of(x)));
    return sbi_wide_sub(y, sbi_wide_mul(sbi_wide_pi(), cotangent));
}

#endif
