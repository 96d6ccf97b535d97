/* cbrt(x) = 2^(log2|x| / 3) with the sign of x, correctly rounded.
 *
 * log2's absolute error is below 2^-38.7, which adds 2^-40.8 to the exponential's 2^-40.2.
 * No root is a tie: the cube of a boundary has too many bits.
 */
#ifndef SBI_KERNELS_F32_CBRT_H
#define SBI_KERNELS_F32_CBRT_H

#include "kernels/f32/exponential.h"
#include "kernels/f32/logarithm.h"

static const double CBRT_ERROR = 0x1p-39;

static double cbrt_precise(double x)
{
    return sleef_or_wide(Sleef_cbrt_u10(x), sbi_wide_cbrt, x);
}

SBI_INLINE vf32 cbrt_f32(vf32 x)
{
    vf32 a = absolute(x);
    vf32 y = round_normal(exp2_lanes(log2_lanes(widen(a)), 1.0 / 3), CBRT_ERROR, a, cbrt_precise);
    return one_nan(bit_or(with_ends(y, a, 0, 0, INFINITY, INFINITY), sign_f32(x)));
}

#endif
