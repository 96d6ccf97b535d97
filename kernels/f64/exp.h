/* exp(x), correctly rounded: 2^e times the sum of exp_core.h with S = T, which is below 2. */
#ifndef SBI_KERNELS_F64_EXP_H
#define SBI_KERNELS_F64_EXP_H

#include "kernels/f64/exp_core.h"

static const double EXP_NORMAL_LIMIT = 708; /* exp is normal for |x| up to this */
static const double EXP_ZERO_LIMIT = -746;  /* and rounds to 0 from here down */
static const double EXP_FINITE_LIMIT = 0x1.62e42fefa39efp+9;

/* Of exp(x) / 2^e. */
SBI_INLINE vf64 exp_estimate(vf64 x, vf64 *low, vf64 *error, vu64 *power)
{
    vf64 shifted_k = exp_shifted_k(x);
    vf64 r_high;
    vf64 q;
    vf64 t = exp_reduce(x, shifted_k, &r_high, &q);
    *power = exp_power(shifted_k);
    *error = splat(2 * EXP_ERROR);
    return exp_rebuild(t, t, r_high, q, low);
}

static double exp_last_f64(double x)
{
    return sbi_wide_to_double(sbi_wide_exp(sbi_wide_of(x)));
}

SBI_INLINE vf64 exp_f64(vf64 x)
{
    vf64 low;
    vf64 error;
    vu64 power;
    m64 open;
    if (SBI_LIKELY(all(le(absolute(x), EXP_NORMAL_LIMIT)))) {
        vf64 high = exp_estimate(x, &low, &error, &power);
        vf64 y = mul(round_estimate(high, low, error, &open), float_of_bits(power));
        return refined_f64(y, open, x, exp_last_f64);
    }
    vf64 clamped = greater(lesser(x, EXP_FINITE_LIMIT), EXP_ZERO_LIMIT);
    vf64 high = exp_estimate(clamped, &low, &error, &power);
    vf64 y = round_scaled_estimate(high, low, error, power, &open);
    y = refined_f64(y, open, clamped, exp_last_f64);
    return choose(le(x, EXP_FINITE_LIMIT), y, one_nan(add(x, F64_INFINITY)));
}

#endif
