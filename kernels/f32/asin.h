/* asin and acos, correctly rounded.
 *
 * A polynomial covers |x| <= 1/2. Beyond that, acos|x| = 2 asin(sqrt((1 - |x|) / 2)). A result that
 * subtracts from pi/2 or pi is at least half of what was subtracted, so the error at most doubles.
 */
#ifndef SBI_KERNELS_F32_ASIN_H
#define SBI_KERNELS_F32_ASIN_H

#include "kernels/f32/atan.h"

/* asin(s) / s in s^2, for |s| <= 1/2, within 2^-39.9. */
static const double ASIN[] = {0x1.0000000001018p0,  0x1.555555416527dp-3, 0x1.3333436fabbb7p-4,
                              0x1.6db1c8cf32733p-5, 0x1.f29127ef6533bp-6, 0x1.65cddb86284f7p-6,
                              0x1.542c4c519220ep-6, 0x1.c19cacea10ddp-10, 0x1.0fa2acda6d58dp-5};
static const double ASIN_ERROR = 0x1p-38;

/* asin|x| in the `middle` lanes, and acos|x| / 2 in the others. NaN if |x| > 1. */
SBI_INLINE vf64 folded_asin(vf64 x, m64 *middle)
{
    vf64 a = absolute(x);
    *middle = le(a, 0.5);
    vf64 s2 = lesser(mul(a, a), neg_mul_add(a, 0.5, 0.5));
    return mul(square_root(s2), POLYNOMIAL_F64(s2, ASIN));
}

static double asin_precise(double x)
{
    return sleef_or_wide(Sleef_asin_u10(x), sbi_wide_asin, x);
}

SBI_INLINE vf32 asin_f32(vf32 x)
{
    m64 middle;
    vf64 folded = folded_asin(widen(x), &middle);
    vf64 angle = choose(middle, folded, neg_mul_add(folded, 2.0, PI / 2));
    return one_nan(bit_or(round_normal(angle, ASIN_ERROR, absolute(x), asin_precise), sign_f32(x)));
}

static double acos_precise(double x)
{
    return sleef_or_wide(Sleef_acos_u10(x), sbi_wide_acos, x);
}

SBI_INLINE vf32 acos_f32(vf32 x)
{
    m64 middle;
    vf64 wide_x = widen(x);
    vf64 folded = copy_sign(folded_asin(wide_x, &middle), wide_x);
    vf64 outer = mul_add(folded, 2.0, keep(lt(wide_x, 0.0), PI));
    vf64 angle = choose(middle, sub(PI / 2, folded), outer);
    return one_nan(round_normal(angle, ASIN_ERROR, x, acos_precise));
}

#endif
