/* softplus, logsigmoid and logaddexp, correctly rounded.
 *
 * logaddexp(a, b) = max(a, b) + log(1 + u), with u = e^-|a - b|; softplus(x) = logaddexp(x, 0), and
 * logsigmoid(x) = -softplus(-x). log(1 + u) = 2 atanh(s) with s = u / (2 + u) <= 1/3, and that
 * division takes in the exponential's own.
 *
 * Error of logaddexp: the term log(1 + u) is within 2^-38.5 by the fit, 2^-42 by the exponential
 * and 2^-46 by the rounding of a - b; the last sum adds 2^-53. A negative maximum may cancel the
 * term, so Ziv's test takes these as absolute errors. The result is transcendental, so never
 * a tie. The last stage errs by 2^-198 of the term, and among 2^64 pairs a case that close, even
 * after cancellation, has a chance below 2^-100.
 */
#ifndef SBI_KERNELS_F32_SOFTPLUS_H
#define SBI_KERNELS_F32_SOFTPLUS_H

#include "kernels/f32/exponential.h"

/* 2 atanh(s) / s in s^2, within 2^-38.5. */
static const double SOFTPLUS[] = {0x1.0000000002c7fp1,  0x1.5555552f65f19p-1, 0x1.9999c3c0a8a21p-2,
                                  0x1.2489894506137p-2, 0x1.c8d439f3b2f27p-3, 0x1.5e8170ab0529ep-3,
                                  0x1.c035331fe4153p-3};
static const double SOFTPLUS_ERROR = 0x1p-38;

/* Beyond this distance, the term is below half the least subnormal. */
static const float SOFTPLUS_REACH = 120;

/* log(1 + e^-d), for 0 <= d <= SOFTPLUS_REACH. */
SBI_INLINE vf64 log1p_exp_minus(vf64 d)
{
    vf64 power, bottom;
    vf64 top = exp2_as_ratio(d, -LOG2_E, &power, &bottom);
    top = mul(top, power);
    vf64 s = divide(top, add(top, add(bottom, bottom)));
    return mul(s, POLYNOMIAL_F64(mul(s, s), SOFTPLUS));
}

/* The same for any d. It is 0 out of reach, where narrowing it would underflow, which is slow; and
 * for equal infinities, which are NaN apart. */
SBI_INLINE vf64 term_within_reach(vf64 d)
{
    const double reach = SOFTPLUS_REACH;
    return keep(lt(d, reach), log1p_exp_minus(lesser(d, reach)));
}

static double logaddexp_precise(double a, double b)
{
    double most = fmax(a, b);
    double distance = fmin(most - fmin(a, b), 2 * SOFTPLUS_REACH);
    double term = Sleef_log1p_u10(Sleef_exp_u10(-distance));
    double y = most + term;
    if (distance == 2 * SOFTPLUS_REACH ||
        sbi_decides_within(y, 0x1p-52 * (fabs(y) + (2 * SBI_SLEEF_ULPS + 1 + distance) * term)))
        return y;
    return sbi_wide_to_odd(sbi_wide_logaddexp(sbi_wide_of(most), sbi_wide_of(fmin(a, b))));
}

SBI_INLINE vf32 logaddexp_f32(vf32 a, vf32 b)
{
    const sbi_refiner refiner = {NULL, logaddexp_precise};
    vf64 most = widen(greater(a, b));
    vf64 term = term_within_reach(absolute(sub(widen(a), widen(b))));

    /* A sum that is rounded onto or across a boundary must show as one: stretch both ends. */
    vf64 low = mul_add(term, 1 - SOFTPLUS_ERROR, most);
    vf64 high = mul_add(term, 1 + SOFTPLUS_ERROR, most);
    vf64 stretch = copy_sign(0x1p-51, low);
    vf32 y =
        round_between(mul(low, sub(1.0, stretch)), mul(high, add(1.0, stretch)), a, b, refiner);
    return choose(either(is_nan(a), is_nan(b)), nan_f32(), y);
}

static double softplus_precise(double x)
{
    return logaddexp_precise(x, 0);
}

SBI_INLINE vf32 softplus_f32(vf32 x)
{
    if (SBI_LIKELY(all_within(x, EXP_IS_NORMAL))) {
        vf64 y = add(widen(greater(0.0F, x)), log1p_exp_minus(widen(absolute(x))));
        return round_normal(y, SOFTPLUS_ERROR, x, softplus_precise);
    }
    vf64 y = add(widen(greater(0.0F, x)), term_within_reach(widen(absolute(x))));
    return one_nan(round_any(y, SOFTPLUS_ERROR, x, softplus_precise));
}

static double logsigmoid_precise(double x)
{
    return -softplus_precise(-x);
}

SBI_INLINE vf32 logsigmoid_f32(vf32 x)
{
    return one_nan(negate(softplus_f32(negate(x))));
}

#endif
