/* asinh, acosh, atanh and logit, correctly rounded. Each is the logarithm of a double-word number:
 *
 *     asinh, acosh = log(x + sqrt(x^2 +- 1))    2 atanh = log((1 + x) / (1 - x))
 *     logit = log(x / (1 - x))                  log(w (1 + d)) = log(w) + d
 *
 * log(w) is within LOG_ERROR of itself. w (1 + d) is within 2^-101 of the argument, and |d| <
 * 2^-51, so its square and its roundings are smaller still: 2^-100 covers them, as an absolute
 * error. No estimate is below 2^-27. */
#ifndef SBI_KERNELS_F64_INVERSE_HYPERBOLIC_H
#define SBI_KERNELS_F64_INVERSE_HYPERBOLIC_H

#include "kernels/f64/double_word.h"
#include "kernels/f64/log_core.h"

SBI_INLINE vf64 corrected_log(vu64 bits, vf64 d, vf64 *low, vf64 *error)
{
    vf64 base;
    vf64 base_low;
    vf64 r = log_reduce(bits, &base, &base_low);
    vf64 high = log_rebuild(base, add(base_low, d), r, low, error);
    *error = add(*error, 0x1p-100);
    return high;
}

/* Of log(x + sqrt(x^2 + c)). Above 2^100 that is log(2x), within 2^-200. */
SBI_INLINE vf64 log_of_root_sum(vf64 x, double c, vf64 *low, vf64 *error)
{
    vf64 held = lesser(x, 0x1p100);
    vf64 root_low;
    vf64 w_low;
    vf64 root = root_of_square_plus(1, held, c, &root_low);
    vf64 w = c > 0 ? fast_two_sum(root, held, &w_low) : fast_two_sum(held, root, &w_low);
    vu64 bits = choose(gt(x, 0x1p100), add(bits_of(x), UINT64_C(1) << 52), bits_of(w));
    return corrected_log(bits, divide(add(w_low, root_low), w), low, error);
}

SBI_INLINE vf64 asinh_estimate(vf64 x, vf64 *low, vf64 *error)
{
    return log_of_root_sum(x, 1, low, error);
}

static double asinh_last_f64(double x)
{
    return sbi_wide_to_double(sbi_wide_asinh(sbi_wide_of(x)));
}

SBI_INLINE vf64 asinh_f64(vf64 x)
{
    return rounded_odd_f64(x, DBL_MAX, splat(F64_INFINITY), asinh_estimate, asinh_last_f64);
}

SBI_INLINE vf64 acosh_estimate(vf64 x, vf64 *low, vf64 *error)
{
    return log_of_root_sum(x, -1, low, error);
}

static double acosh_last_f64(double x)
{
    return sbi_wide_to_double(sbi_wide_acosh(sbi_wide_of(x)));
}

SBI_INLINE vf64 acosh_f64(vf64 x)
{
    m64 inside = both(gt(x, 1.0), le(x, DBL_MAX));
    vf64 y = rounded_f64(choose(inside, x, 2.0), acosh_estimate, acosh_last_f64);
    if (SBI_LIKELY(all(inside)))
        return y;
    return choose(inside, y, choose(ge(x, 1.0), sub(x, 1.0), nan_f64()));
}

/* Of log((n + n_low) / (1 - x)), for 0 < x < 1. A subnormal n is its own quotient. */
SBI_INLINE vf64 log_over_complement(vf64 n, vf64 n_low, vf64 x, bool normal, vf64 *low, vf64 *error)
{
    vf64 d_low;
    vf64 d = fast_two_sum(splat(1.0), negate(x), &d_low);
    vf64 w = divide(n, d);
    vf64 remainder = add(neg_mul_add(w, d, n), neg_mul_add(w, d_low, n_low));
    vu64 bits = normal ? bits_of(w) : log_normalized_bits(w);
    return corrected_log(bits, divide(remainder, n), low, error);
}

SBI_INLINE vf64 atanh_estimate(vf64 x, vf64 *low, vf64 *error)
{
    vf64 n_low;
    vf64 n = fast_two_sum(splat(1.0), x, &n_low);
    vf64 twice = log_over_complement(n, n_low, x, true, low, error);
    *low = mul(*low, 0.5);
    *error = mul(*error, 0.5);
    return mul(twice, 0.5);
}

static double atanh_last_f64(double x)
{
    return sbi_wide_to_double(sbi_wide_atanh(sbi_wide_of(x)));
}

SBI_INLINE vf64 atanh_f64(vf64 x)
{
    vf64 beyond = choose(eq(absolute(x), 1.0), splat(F64_INFINITY), nan_f64());
    return rounded_odd_f64(x, 1 - DBL_EPSILON / 2, beyond, atanh_estimate, atanh_last_f64);
}

SBI_INLINE vf64 logit_estimate(vf64 x, vf64 *low, vf64 *error)
{
    return log_over_complement(x, splat(-0.0), x, false, low, error);
}

static double logit_last_f64(double x)
{
    return sbi_wide_to_double(sbi_wide_logit(sbi_wide_of(x)));
}

SBI_INLINE vf64 logit_f64(vf64 x)
{
    /* logit(x) = 2 atanh(2x - 1), so near 1/2 it rounds to 4x - 2. */
    vf64 line = mul_sub(x, 4.0, 2.0);
    m64 in_domain = both(gt(x, 0.0), lt(x, 1.0));
    m64 inside = both(in_domain, ge(absolute(line), 2 * ROUNDS_TO_X));
    vf64 y = rounded_f64(choose(inside, x, 0.25), logit_estimate, logit_last_f64);
    if (SBI_LIKELY(all(inside)))
        return y;
    vf64 at_end = choose(either(eq(x, 0.0), eq(x, 1.0)), mul(line, F64_INFINITY), nan_f64());
    return choose(inside, y, choose(in_domain, line, at_end));
}

#endif
