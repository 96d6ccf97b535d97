/* exp2 and exp10, correctly rounded: exp(x ln 2) and exp(x ln 10), by exp_core.h.
 *
 * The product is below 750 and within 2^-104 of itself, which adds 2^-94 to the core's error. The
 * only ties are 2^-1075 and 10^23. */
#ifndef SBI_KERNELS_F64_EXP2_H
#define SBI_KERNELS_F64_EXP2_H

#include "kernels/f64/double_word.h"
#include "kernels/f64/exp_core.h"

SBI_INLINE vf64 exp_of_product(vf64 x, const double c[2], vf64 *low, vf64 *error, vu64 *power)
{
    vf64 t_low;
    vf64 t = times_constant(x, c, &t_low);
    *error = splat(2.5 * EXP_ERROR);
    return exp_of_pair(t, t_low, low, power);
}

SBI_INLINE vf64 exp2_estimate(vf64 x, vf64 *low, vf64 *error, vu64 *power)
{
    return exp_of_product(x, LN2_PAIR, low, error, power);
}

static double exp2_last_f64(double x)
{
    return x == -1075 ? 0 : sbi_wide_to_double(sbi_wide_exp2(sbi_wide_of(x)));
}

SBI_INLINE vf64 exp2_f64(vf64 x)
{
    bool normal = all(le(absolute(x), 1021.0));
    return rounded_scaled_f64(clamp_f64(x, -1076, 1024), normal, exp2_estimate, exp2_last_f64);
}

SBI_INLINE vf64 exp10_estimate(vf64 x, vf64 *low, vf64 *error, vu64 *power)
{
    return exp_of_product(x, LN10_PAIR, low, error, power);
}

static double exp10_last_f64(double x)
{
    return x == 23 ? 1e23 : sbi_wide_to_double(sbi_wide_exp10(sbi_wide_of(x)));
}

SBI_INLINE vf64 exp10_f64(vf64 x)
{
    bool normal = all(le(absolute(x), 307.0));
    return rounded_scaled_f64(clamp_f64(x, -324, 309), normal, exp10_estimate, exp10_last_f64);
}

#endif
