/* log(x), fast.
 *
 * x = 2^k (1 + f), with 1 + f in [2/3, 4/3), so log(x) = k ln 2 + log(1 + f).
 */
#ifndef SBI_KERNELS_F32_FAST_LOG_H
#define SBI_KERNELS_F32_FAST_LOG_H

#include "kernels/f32_fast/exp.h"

/* (log(1 + f) - f) / f^2 */
static const float LOG_FAST[] = {-0x1.ffffcap-2F, 0x1.555d6ep-2F, -0x1.0017e8p-2F, 0x1.961578p-3F,
                                 -0x1.4fac14p-3F, 0x1.5a914p-3F,  -0x1.3e1b76p-3F};

/* log(x / 2^(scaled >> 23)), for a positive, normal x. */
SBI_INLINE vf32 log_of_normal(vf32 x, vu32 scaled)
{
    const uint32_t two_thirds = 0x3f2aaaab;
    vu32 k = bit_and(sub(bits_of(x), two_thirds), 0xff800000); /* in the exponent's place */
    vf32 f = sub(float_of_bits(sub(bits_of(x), k)), 1.0F);
    vf32 log1p_f = mul_add(mul(f, f), POLYNOMIAL_F32(f, LOG_FAST), f);
    return mul_add(signed_to_f32(sub(k, scaled)), LN2_HIGH * 0x1p-23F, log1p_f);
}

SBI_INLINE vf32 log_fast_f32(vf32 x)
{
    /* One more in the exponent makes infinity and NaN negative, and the least normal 2^24. */
    if (SBI_LIKELY(all(lt_signed(UINT32_C(0x00ffffff), add(bits_of(x), 0x00800000)))))
        return log_of_normal(x, splat(UINT32_C(0)));

    /* A subnormal is raised by 2^23, by way of its bits, since multiplying one is slow. */
    m32 subnormal = lt(x, FLT_MIN);
    vf32 raised = mul(signed_to_f32(bits_of(x)), 0x1p-126F);
    vf32 y = log_of_normal(choose(subnormal, raised, x), keep(subnormal, UINT32_C(23) << 23));
    return with_ends(y, x, 0, -INFINITY, INFINITY, INFINITY);
}

#endif
