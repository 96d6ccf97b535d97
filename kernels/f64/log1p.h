/* log1p(x), correctly rounded, by log_core.h.
 *
 * 1 + x = w + d exactly, and log1p(x) = log(w) + d / w within 2^-105. That is negligible beside a
 * result of 2^-10 or more. For a smaller x, the table has c = 1 and e = 0, and r is x itself. */
#ifndef SBI_KERNELS_F64_LOG1P_H
#define SBI_KERNELS_F64_LOG1P_H

#include "kernels/f64/log_core.h"

/* For a finite x > -1. */
SBI_INLINE vf64 log1p_estimate(vf64 x, vf64 *low, vf64 *error)
{
    vf64 d;
    vf64 w = sorted_two_sum(x, 1.0, &d);
    vf64 base;
    vf64 base_low;
    vf64 r = log_reduce(bits_of(w), &base, &base_low);
    m64 small = lt(absolute(x), 0x1p-10);
    base_low = add(base_low, drop(small, divide(d, w)));
    return log_rebuild(base, base_low, choose(small, x, r), low, error);
}

static double log1p_last_f64(double x)
{
    return sbi_wide_to_double(sbi_wide_log1p(sbi_wide_of(x)));
}

SBI_INLINE vf64 log1p_f64(vf64 x)
{
    /* log1p rounds to x near 0. */
    m64 inside = both(gt(x, -1.0), le(x, DBL_MAX));
    m64 tiny = lt(absolute(x), 0x1p-54);
    vf64 ordinary = drop(tiny, keep(inside, x));
    vf64 low;
    vf64 error;
    m64 open;
    vf64 high = log1p_estimate(ordinary, &low, &error);
    vf64 y = bit_or(round_estimate(high, low, error, &open), keep(tiny, x));
    y = refined_f64(y, open, ordinary, log1p_last_f64);
    return SBI_LIKELY(all(inside)) ? y : log_special_values(add(x, 1.0), y);
}

#endif
