/* hypot(a, b), correctly rounded.
 *
 * In doubles the squares are exact and cannot overflow or underflow; their sum and its root round
 * once each, so the error is below 2^-52. Near a boundary m, the sign of a^2 + b^2 - m^2 decides,
 * ties included, and doubles give that sign exactly.
 */
#ifndef SBI_KERNELS_F32_HYPOT_H
#define SBI_KERNELS_F32_HYPOT_H

#include "kernels/f32/rounding.h"
#include "kernels/formats.h"

static double hypot_precise(double a, double b)
{
    double most = fmax(a * a, b * b);
    double least = fmin(a * a, b * b);
    double y = sqrt(most + least);
    if (sbi_decides(y, 2))
        return y;
    /* m^2 has 50 bits, and is within a factor 3 of the larger square: their difference is exact. */
    double m = sbi_nearest_boundary(y);
    double excess = (most - m * m) + least;
    return excess == 0 ? m : m * (1 + copysign(0x1p-52, excess));
}

SBI_INLINE vf64 hypot_lanes(vf64 a, vf64 b)
{
    return square_root(mul_add(a, a, mul(b, b)));
}

/* An infinity wins over a NaN. */
SBI_INLINE vf32 hypot_with_specials(vf32 y, vf32 a, vf32 b)
{
    if (SBI_LIKELY(!any(is_nan(y))))
        return y;
    return choose(either(eq(absolute(a), INFINITY), eq(absolute(b), INFINITY)), INFINITY,
                  one_nan(y));
}

SBI_INLINE vf32 hypot_f32(vf32 a, vf32 b)
{
    return hypot_with_specials(
        round_any2(hypot_lanes(widen(a), widen(b)), 0x1p-50, a, b, hypot_precise), a, b);
}

/* A sum of squares of halves is exact, unless one is so small that the root is all but the other.
 * So the root is a boundary, or at least 2^-49 from one, and rounding it to odd keeps the side. */
SBI_INLINE vf32 hypot_for_half(vf32 a, vf32 b)
{
    return hypot_with_specials(narrow_for_half(hypot_lanes(widen(a), widen(b))), a, b);
}

#endif
