/* sin, cos and tan, correctly rounded. The method is in trigonometric.h. */
#ifndef SBI_KERNELS_F32_SIN_H
#define SBI_KERNELS_F32_SIN_H

#include "kernels/f32/rounding.h"
#include "kernels/f32/trigonometric.h"

/* A subnormal result is x itself, far from any boundary. */
SBI_INLINE vf32 rounded_trigonometric(trigonometric f, vf32 x, double (*precise)(double))
{
    const float huge = 0x1p33F;
    if (SBI_LIKELY(all_within(x, huge)))
        return round_normal(trigonometric_of_ordinary(f, x), TRIGONOMETRIC_ERROR, x, precise);

    vf64 y =
        any_finite_beyond(x, huge) ? trigonometric_of_huge(f, x) : trigonometric_of_ordinary(f, x);
    return one_nan(round_normal(y, TRIGONOMETRIC_ERROR, x, precise));
}

static double sin_precise(double x)
{
    return sleef_or_wide(Sleef_sin_u10(x), sbi_wide_sin, x);
}

SBI_INLINE vf32 sin_f32(vf32 x)
{
    return rounded_trigonometric(SINE, x, sin_precise);
}

static double cos_precise(double x)
{
    return sleef_or_wide(Sleef_cos_u10(x), sbi_wide_cos, x);
}

SBI_INLINE vf32 cos_f32(vf32 x)
{
    return rounded_trigonometric(COSINE, x, cos_precise);
}

static double tan_precise(double x)
{
    return sleef_or_wide(Sleef_tan_u10(x), sbi_wide_tan, x);
}

SBI_INLINE vf32 tan_f32(vf32 x)
{
    return rounded_trigonometric(TANGENT, x, tan_precise);
}

#endif
