/* log_fast(x) = e ln 2 + log(1 + f), where x = 2^e (1 + f) as in log_core.h.
 *
 * With s = f / (2 + f), log(1 + f) = 2 atanh(s) = 2s + s^3 P(s^2), and 2s = f - s f. So the exact f
 * leads, and the error of s reaches only a term a fifth of its size.
 *
 * The roundings are worst at x near sqrt(1/2), where they add up to 1.8 ULP: 0.84 from log(1 + f),
 * 0.42 from ln 2 and 0.5 from the last step. */
#ifndef SBI_KERNELS_F64_LOG_FAST_H
#define SBI_KERNELS_F64_LOG_FAST_H

#include "kernels/f64/log_core.h"

SBI_INLINE vf64 log_fast_of_bits(vu64 bits)
{
    vu64 position = log_position(bits);
    vf64 m = log_significand(position, 0);
    vf64 f = sub(m, 1.0);
    vf64 s = divide(f, add(m, 1.0));
    vf64 s2 = mul(s, s);
    vf64 p = polynomial_by_pairs(s2, LOG_FAST_TAIL, SBI_COUNT(LOG_FAST_TAIL));
    return mul_add(log_exponent(position), LOG_LN2, neg_mul_add(s, neg_mul_add(s2, p, f), f));
}

SBI_INLINE vf64 log_fast_f64(vf64 x)
{
    if (SBI_LIKELY(all(is_positive_normal(x))))
        return log_fast_of_bits(bits_of(x));
    return log_special_values(x, log_fast_of_bits(log_normalized_bits(x)));
}

#endif
