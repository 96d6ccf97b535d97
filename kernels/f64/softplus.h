/* softplus, logsigmoid and logaddexp, correctly rounded.
 *
 * logaddexp(a, b) = max(a, b) + log1p(E), with E = exp(-|a - b|) from an exact difference.
 * softplus(x) = logaddexp(x, 0), and logsigmoid(x) = -softplus(-x).
 *
 * Error of the term log1p(E): LOG_ERROR, EXP_ERROR, which log1p does not magnify, and three more
 * roundings of its low part, of 2^-71.3 each. A negative maximum may cancel the term, so Ziv's test
 * takes that as an absolute error. Below 2^-128 the term is E, and may be scaled as E is. */
#ifndef SBI_KERNELS_F64_SOFTPLUS_H
#define SBI_KERNELS_F64_SOFTPLUS_H

#include "kernels/f64/double_word.h"
#include "kernels/f64/exp.h"
#include "kernels/f64/log1p.h"

static const double SOFTPLUS_TERM_ERROR = 0x1.5p-68;

/* Of log1p(exp(d + d_low)) / 2^e, for -746 <= d <= 0; e is 0 from -88 up. */
SBI_INLINE vf64 softplus_term(vf64 d, vf64 d_low, vf64 *low, vu64 *power)
{
    vf64 e_low;
    vf64 unused;
    vf64 e = exp_held_up(d, d_low, &e_low, power);
    vf64 term = log1p_estimate(e, low, &unused);
    *low = add(*low, divide(e_low, add(e, 1.0)));
    return term;
}

SBI_INLINE vf64 plus_term(vf64 most, vf64 term, vf64 term_low, vf64 *low, vf64 *error)
{
    vf64 high = two_sum(most, term, low);
    *low = add(*low, term_low);
    *error = mul_add(term, SOFTPLUS_TERM_ERROR, mul(absolute(high), 0x1p-104));
    return high;
}

/* softplus rounds to x from here up. */
static const double SOFTPLUS_LIMIT = 40;

SBI_INLINE vf64 softplus_estimate(vf64 x, vf64 *low, vf64 *error, vu64 *power)
{
    vf64 term_low;
    vf64 term = softplus_term(bit_or(x, -0.0), splat(-0.0), &term_low, power);
    return plus_term(greater(x, 0.0), term, term_low, low, error);
}

static double logaddexp_last_f64(double a, double b)
{
    return sbi_wide_to_double(sbi_wide_logaddexp(sbi_wide_of(fmax(a, b)), sbi_wide_of(fmin(a, b))));
}

static double softplus_last_f64(double x)
{
    return logaddexp_last_f64(x, 0);
}

SBI_INLINE vf64 softplus_f64(vf64 x)
{
    vf64 held = clamp_f64(x, EXP_ZERO_LIMIT, SOFTPLUS_LIMIT);
    bool normal = all(ge(x, -EXP_NORMAL_LIMIT));
    vf64 y = rounded_scaled_f64(held, normal, softplus_estimate, softplus_last_f64);
    return choose(gt(x, SOFTPLUS_LIMIT), x, y);
}

SBI_INLINE vf64 logsigmoid_f64(vf64 x)
{
    return one_nan(negate(softplus_f64(negate(x))));
}

/* Within this distance the term and its low part are normal numbers. */
static const double LOGADDEXP_REACH = 600;

/* For least <= most, within reach. */
SBI_INLINE vf64 logaddexp_estimate(vf64 most, vf64 least, vf64 *low, vf64 *error)
{
    vf64 d_low;
    vf64 term_low;
    vu64 power;
    vf64 d = two_sum(least, negate(most), &d_low);
    vf64 term = softplus_term(d, d_low, &term_low, &power);
    vf64 scale = float_of_bits(power);
    return plus_term(most, mul(term, scale), mul(term_low, scale), low, error);
}

SBI_INLINE vf64 logaddexp_f64(vf64 a, vf64 b)
{
    const sbi_refiner refiner = {NULL, logaddexp_last_f64};
    vf64 most = greater(a, b);
    vf64 least = lesser(b, a);
    vf64 distance = sub(most, least);
    m64 near = le(distance, LOGADDEXP_REACH);
    vf64 low;
    vf64 error;
    m64 open;
    vf64 high = logaddexp_estimate(keep(near, most), keep(near, least), &low, &error);
    vf64 y = round_estimate(high, low, error, &open);
    if (SBI_UNLIKELY(!all(near))) {
        /* Further apart, the term is below 2^-865. It shows only beside a maximum as tiny. */
        m64 shows = both(lt(distance, 750.0), lt(absolute(most), 0x1p-800));
        open = either(open, both(invert(near), shows));
        y = choose(either(is_nan(a), is_nan(b)), nan_f64(), choose(near, y, add(most, 0.0)));
    }
    return refined2_f64(y, open, a, b, refiner);
}

#endif
