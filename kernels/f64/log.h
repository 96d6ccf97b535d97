/* log(x), correctly rounded. The method and its error are in log_core.h. */
#ifndef SBI_KERNELS_F64_LOG_H
#define SBI_KERNELS_F64_LOG_H

#include "kernels/f64/log_core.h"

SBI_INLINE vf64 log_estimate(vu64 bits, vf64 *low, vf64 *error)
{
    vf64 base;
    vf64 base_low;
    vf64 r = log_reduce(bits, &base, &base_low);
    return log_rebuild(base, base_low, r, low, error);
}

static double log_last_f64(double x)
{
    return sbi_wide_to_double(sbi_wide_log(sbi_wide_of(x)));
}

SBI_INLINE vf64 log_of_bits(vf64 x, vu64 bits)
{
    vf64 low;
    vf64 error;
    m64 open;
    vf64 high = log_estimate(bits, &low, &error);
    vf64 y = round_estimate(high, low, error, &open);
    return refined_f64(y, open, x, log_last_f64);
}

SBI_INLINE vf64 log_f64(vf64 x)
{
    if (SBI_LIKELY(all(is_positive_normal(x))))
        return log_of_bits(x, bits_of(x));
    vf64 inside = choose(both(gt(x, 0.0), le(x, DBL_MAX)), x, 1.0);
    return log_special_values(x, log_of_bits(inside, log_normalized_bits(inside)));
}

#endif
