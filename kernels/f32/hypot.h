/* hypot(a, b), correctly rounded.
 *
 * In doubles the squares are exact and cannot overflow or underflow; their sum and its root round
 * once each, so the error is below 2^-52. Near a boundary m, the sign of a^2 + b^2 - m^2 decides,
 * ties included, and doubles give that sign exactly.
 */
#ifndef SBI_KERNELS_F32_HYPOT_H
#define SBI_KERNELS_F32_HYPOT_H

#include "kernels/f32/rounding.h"

static double hypot_precise(double a, double b)
{
    double most = fmax(a * a, b * b);
    double least = fmin(a * a, b * b);
    double y = sqrt(most + least);
    if (sbi_settles(y, 2))
        return y;
    /* m^2 has 50 bits, and is within a factor 3 of the larger square, so their difference is exact.
     */
    double m = sbi_nearest_boundary(y);
    double excess = (most - m * m) + least;
    return excess == 0 ? m : m * (1 + copysign(0x1p-52, excess));
}

SBI_INLINE vf32 hypot_f32(vf32 a, vf32 b)
{
    vf64 root = square_root(mul_add(widen(a), widen(a), mul(widen(b), widen(b))));
    vf32 y = round_any2(root, 0x1p-50, a, b, hypot_precise);
    if (SBI_LIKELY(!any(is_nan(y))))
        return y;
    /* An infinity wins over a NaN. */
    return choose(either(eq(absolute(a), INFINITY), eq(absolute(b), INFINITY)), INFINITY,
                  one_nan(y));
}

#endif
