/* log, log2 and log10, correctly rounded. The method and its error are in log_core.h.
 *
 * The other bases multiply that sum by a constant. Its low part is at most 2^-18.3 of it, so the
 * term left out and two more roundings add 2^-71.3 each, which is less than half of LOG_ERROR in
 * all. An exact result is an integer, and never a tie. */
#ifndef SBI_KERNELS_F64_LOG_H
#define SBI_KERNELS_F64_LOG_H

#include "kernels/f64/double_word.h"
#include "kernels/f64/log_core.h"

/* The estimates take the bits of x, as log_normalized_bits gives them. */
typedef vf64 log_estimator(vu64 bits, vf64 *low, vf64 *error);

SBI_INLINE vf64 log_estimate(vu64 bits, vf64 *low, vf64 *error)
{
    vf64 base;
    vf64 base_low;
    vf64 r = log_reduce(bits, &base, &base_low);
    return log_rebuild(base, base_low, r, low, error);
}

SBI_INLINE vf64 log_times(vu64 bits, const double c[2], vf64 *low, vf64 *error)
{
    vf64 log_low;
    vf64 log_high = log_estimate(bits, &log_low, error);
    vf64 high = pair_product(log_high, log_low, splat(c[0]), splat(c[1]), low);
    *error = mul(absolute(high), 1.5 * LOG_ERROR);
    return high;
}

SBI_INLINE vf64 log2_estimate(vu64 bits, vf64 *low, vf64 *error)
{
    return log_times(bits, LOG2_E_PAIR, low, error);
}

SBI_INLINE vf64 log10_estimate(vu64 bits, vf64 *low, vf64 *error)
{
    return log_times(bits, LOG10_E_PAIR, low, error);
}

static double log_last_f64(double x)
{
    return sbi_wide_to_double(sbi_wide_log(sbi_wide_of(x)));
}

static double log2_last_f64(double x)
{
    return sbi_wide_to_double(sbi_wide_log2(sbi_wide_of(x)));
}

static double log10_last_f64(double x)
{
    return sbi_wide_to_double(sbi_wide_log10(sbi_wide_of(x)));
}

SBI_INLINE vf64 log_of_bits(vf64 x, vu64 bits, log_estimator *estimate, double (*last)(double))
{
    vf64 low;
    vf64 error;
    m64 open;
    vf64 high = estimate(bits, &low, &error);
    vf64 y = round_estimate(high, low, error, &open);
    return refined_f64(y, open, x, last);
}

SBI_INLINE vf64 rounded_log(vf64 x, log_estimator *estimate, double (*last)(double))
{
    if (SBI_LIKELY(all(is_positive_normal(x))))
        return log_of_bits(x, bits_of(x), estimate, last);
    vf64 inside = choose(both(gt(x, 0.0), le(x, DBL_MAX)), x, 1.0);
    return log_special_values(x, log_of_bits(inside, log_normalized_bits(inside), estimate, last));
}

SBI_INLINE vf64 log_f64(vf64 x)
{
    return rounded_log(x, log_estimate, log_last_f64);
}

SBI_INLINE vf64 log2_f64(vf64 x)
{
    return rounded_log(x, log2_estimate, log2_last_f64);
}

SBI_INLINE vf64 log10_f64(vf64 x)
{
    return rounded_log(x, log10_estimate, log10_last_f64);
}

#endif
