/* Sums of f32 and half elements, of their products or of their squares, in doubles.
 *
 * Each term is exact, and nothing can overflow or underflow. A step adds two terms, t = a + b and
 * s' = s + t, and loses at most u (|t| + |s'|), where |t| <= |s| + |s'|. So a chain loses at most
 * 3u times the sum of its |s|. `spread` sums s^2 instead, which takes one operation; over k values,
 * the sum of |s| is at most sqrt(k spread). */
#ifndef SBI_KERNELS_REDUCE_NARROW_H
#define SBI_KERNELS_REDUCE_NARROW_H

#include "kernels/reduce/estimate.h"
#include "kernels/reduce/goal.h"
#include "src/base/lanes/across.h"

/* x0 + x1, or x0 y0 + x1 y1. There is no lo. */
SBI_INLINE void add_two_terms(bool products, vf64 x0, vf64 y0, vf64 x1, vf64 y1, vf64 *hi, vf64 *lo,
                              vf64 *spread)
{
    (void)lo;
    *hi = add(*hi, products ? loose_mul_add(x0, y0, mul(x1, y1)) : add_aside(x0, x1));
    *spread = loose_mul_add(*hi, *hi, *spread);
}

/* The error of each lane after a chain of this many terms, which is at most (terms + 1) / 2 steps.
 */
SBI_INLINE vf64 chain_error(bool products, size_t terms, vf64 spread)
{
    (void)products;
    return mul(square_root(mul(spread, 5.0 * (double)(int)(terms + 1))), ROUNDOFF);
}

/* Adds up the lanes, which took `terms` in all, in up to two steps more than their share. That
 * loses another 6u sqrt(LANES spread) at most, and (a + b)^2 <= 2 a^2 + 2 b^2 joins the two bounds.
 */
SBI_INLINE sbi_estimate join_lanes(bool products, size_t terms, vf64 hi, vf64 lo, vf64 spread)
{
    (void)products;
    (void)lo;
    double weight = (double)(int)(10 * terms + 120 * LANES);
    sbi_estimate total = {lane_total(hi), 0.0, ROUNDOFF * sqrt(weight * lane_total(spread))};
    return total;
}

/* The commonest case of decide.h, for one sum rounded to f32. The result does not wait for the
 * test. */
SBI_INLINE bool decide_plain_sum(sbi_estimate sum, void *result)
{
    /* Any error but zero is above 4u |hi|, so doubling it also covers the rounding of the ends. */
    float lower = (float)(sum.hi - 2 * sum.error);
    float upper = (float)(sum.hi + 2 * sum.error);
    *(float *)result = (float)sum.hi;
    return !isnan(lower + upper) && sbi_bits_of_f32(lower) == sbi_bits_of_f32(upper);
}

#endif
