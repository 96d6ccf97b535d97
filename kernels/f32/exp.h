/* exp, exp2, exp10 and expm1, correctly rounded. The methods are in exp_pairs.h, and for what that
 * leaves open, in exponential.h. */
#ifndef SBI_KERNELS_F32_EXP_H
#define SBI_KERNELS_F32_EXP_H

#include "kernels/f32/exp_pairs.h"
#include "kernels/f32/exponential.h"

/* Lanes that vanish are set aside, since narrowing them would underflow, which is slow. */
SBI_INLINE vf32 exp2_or_zero(vf32 x, double scale, double (*precise)(double))
{
    m32 vanishes = lt(x, (float)(-150.04 / scale));
    return drop(vanishes, rounded_exp2(drop(vanishes, x), scale, precise));
}

static double exp_precise(double x)
{
    return sleef_or_wide(Sleef_exp_u10(x), sbi_wide_exp, x);
}

SBI_INLINE vf32 exp_f32(vf32 x)
{
    if (SBI_LIKELY(all_within(x, EXP_IS_NORMAL))) {
        m32 decided;
        vf32 y = try_exp(x, &decided);
        if (SBI_LIKELY(all(decided)))
            return y;
    }
    return exp2_or_zero(x, LOG2_E, exp_precise);
}

static double exp2_precise(double x)
{
    /* Half the least subnormal of each type is an exact tie. */
    if (fabs(x) < 1000 && x == (int)x)
        return ldexp(1, (int)x);
    return sleef_or_wide(Sleef_exp2_u10(x), sbi_wide_exp2, x);
}

SBI_INLINE vf32 exp2_f32(vf32 x)
{
    const float normal_to = 125;
    if (SBI_LIKELY(all_within(x, normal_to))) {
        m32 decided;
        vf32 y = try_exp2(x, &decided);
        if (SBI_LIKELY(all(decided)))
            return y;
    }
    return exp2_or_zero(x, 1, exp2_precise);
}

/* No power of ten is a tie: that takes 25, 12 or 9 bits, which only 10^5 has, too large for f16. */
static double exp10_precise(double x)
{
    return sleef_or_wide(Sleef_exp10_u10(x), sbi_wide_exp10, x);
}

SBI_INLINE vf32 exp10_f32(vf32 x)
{
    const double log2_10 = 0x1.a934f0979a371p1;
    return exp2_or_zero(x, log2_10, exp10_precise);
}

static double expm1_precise(double x)
{
    return sleef_or_wide(Sleef_expm1_u10(x), sbi_wide_expm1, x);
}

/* A subnormal result is x itself, far from any boundary. */
SBI_INLINE vf32 expm1_f32(vf32 x)
{
    vf32 held = clamp_f32(x, -20, 90);
    return one_nan(round_normal(expm1_lanes(widen(held)), EXP2M1_ERROR, held, expm1_precise));
}

#endif
