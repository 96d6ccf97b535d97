/* atan and atan2, correctly rounded.
 *
 * t = min(|x|, |y|) / max(|x|, |y|) is at most 1, and a rational function gives atan(t). Symmetry
 * then subtracts it from pi/2 or pi, which leaves at least as much as it takes.
 *
 * Error of atan2: 2^-39.1 from the fit, and under 2^-49 from a dozen roundings of positive terms.
 * No angle but 0 is rational, so there are no ties. A tiny y / x can itself be a boundary between
 * subnormals; the angle t - t^3/3 + ... then lies just below it, which the precise stage knows.
 * Otherwise the last stage could fail only within 2^-190 of a boundary, which among 2^64 pairs has
 * a chance below 2^-100.
 */
#ifndef SBI_KERNELS_F32_ATAN_H
#define SBI_KERNELS_F32_ATAN_H

#include "kernels/f32/rounding.h"

static const double PI = 0x1.921fb54442d18p1;

/* atan(t) / t as a ratio in t^2, for |t| <= 1, within 2^-39.1. */
static const double ATAN_TOP[] = {0x1.2b380512c6b45p6, 0x1.db652e358dfe7p6, 0x1.bbefbcca418p5,
                                  0x1.e38c95a3a2bfep2, 0x1.1ca4f32209af2p-3};
static const double ATAN_BOTTOM[] = {0x1.2b380512c8d44p6, 0x1.1f91429cf4e87p7, 0x1.61d60a10ac0a7p6,
                                     0x1.2f8af5c184f6cp4, 0x1p0};
static const double ATAN_ERROR = 0x1p-39;

/* atan(t), or pi/2 less that in the steep lanes. */
SBI_INLINE vf64 unfolded_atan(vf64 t, m64 steep)
{
    vf64 t2 = mul(t, t);
    vf64 angle = divide(mul(t, POLYNOMIAL_F64(t2, ATAN_TOP)), POLYNOMIAL_F64(t2, ATAN_BOTTOM));
    return absolute(sub(keep(steep, PI / 2), angle));
}

static double atan_precise(double x)
{
    return sleef_or_wide(Sleef_atan_u10(x), sbi_wide_atan, x);
}

SBI_INLINE vf32 atan_f32(vf32 x)
{
    vf64 a = widen(absolute(x));
    vf64 angle = unfolded_atan(divide(lesser(1.0, a), greater(1.0, a)), gt(a, 1.0));
    return one_nan(bit_or(round_normal(angle, ATAN_ERROR, absolute(x), atan_precise), sign_f32(x)));
}

static double atan2_precise(double y, double x)
{
    /* A quotient of floats is a boundary, or at least 2^-49 from one. */
    if (x > 0 && fabs(y) < x * 0x1p-30)
        return y / x * (1 - 0x1p-52);
    double angle = Sleef_atan2_u10(y, x);
    if (sbi_decides(angle, SBI_SLEEF_ULPS))
        return angle;
    return sbi_wide_to_odd(sbi_wide_atan2(sbi_wide_of(y), sbi_wide_of(x)));
}

SBI_INLINE vf32 atan2_f32(vf32 y, vf32 x)
{
    vf32 rise = absolute(y);
    vf32 run = absolute(x);
    vf32 least = lesser(rise, run);
    vf32 most = greater(run, rise); /* swapped, so that a NaN reaches one of the two */
    if (SBI_UNLIKELY(!all(both(gt(most, 0.0F), lt(least, INFINITY))))) {
        /* Two zeros lie along the axis, and two infinities on the diagonal. */
        m32 diagonal = both(eq(least, INFINITY), eq(most, INFINITY));
        most = choose(either(diagonal, eq(most, 0.0F)), 1.0F, most);
        least = choose(diagonal, 1.0F, least);
    }
    vf64 angle = unfolded_atan(divide(widen(least), widen(most)), widen_mask(gt(rise, run)));
    angle = absolute(sub(keep(widen_mask(lt_signed(bits_of(x), 0)), PI), angle));
    return one_nan(bit_or(round_any2(angle, ATAN_ERROR, rise, x, atan2_precise), sign_f32(y)));
}

#endif
