/* lgamma, tgamma, digamma and erfinv, correctly rounded, from the f64 kernels. Every boundary of a
 * float is a double, so their result can be rounded again unless it is itself a boundary. */
#ifndef SBI_KERNELS_F32_SPECIAL_H
#define SBI_KERNELS_F32_SPECIAL_H

#include "kernels/f32/rounding.h"
#include "kernels/f64/digamma.h"
#include "kernels/f64/erfinv.h"
#include "kernels/f64/gamma.h"

SBI_INLINE vf32 rounded_again(vf64 y, vf32 x, double (*precise)(double))
{
    return one_nan(round_any(y, DBL_EPSILON, x, precise));
}

static double lgamma_precise(double x)
{
    return sbi_wide_to_odd(wide_lgamma(x));
}

SBI_INLINE vf32 lgamma_f32(vf32 x)
{
    return rounded_again(lgamma_f64(widen(x)), x, lgamma_precise);
}

static double tgamma_precise(double x)
{
    double size = sbi_wide_to_odd(wide_gamma_size(x));
    return x < 0 && fmod(floor(x), 2) != 0 ? -size : size;
}

SBI_INLINE vf32 tgamma_f32(vf32 x)
{
    return rounded_again(tgamma_f64(widen(x)), x, tgamma_precise);
}

static double digamma_precise(double x)
{
    return sbi_wide_to_odd(wide_digamma(x));
}

SBI_INLINE vf32 digamma_f32(vf32 x)
{
    return rounded_again(digamma_f64(widen(x)), x, digamma_precise);
}

static double erfinv_precise(double y)
{
    return copysign(sbi_wide_to_odd(wide_erfinv(fabs(y))), y);
}

SBI_INLINE vf32 erfinv_f32(vf32 y)
{
    return rounded_again(erfinv_f64(widen(y)), y, erfinv_precise);
}

#endif
