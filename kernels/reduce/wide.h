/* Sums of f64 elements, of their products or of their squares, in pairs of doubles.
 *
 * What each addition to hi loses, and what each product's rounding loses, is found exactly and goes
 * to lo. A step adds two such amounts, t = a + b and lo' = lo + t, and loses at most
 * u (|t| + |lo'|), where |t| <= |lo| + |lo'|. So a chain loses at most 3u times `spread`, the sum
 * of its |lo|. */
#ifndef SBI_KERNELS_REDUCE_WIDE_H
#define SBI_KERNELS_REDUCE_WIDE_H

#include "kernels/reduce/estimate.h"
#include "kernels/reduce/goal.h"
#include "src/base/lanes/across.h"

SBI_INLINE void add_losses(vf64 a, vf64 b, vf64 *lo, vf64 *spread)
{
    *lo = add(*lo, add(a, b));
    *spread = add(*spread, absolute(*lo));
}

SBI_INLINE void add_product(vf64 x, vf64 y, vf64 *hi, vf64 *lo, vf64 *spread)
{
    vf64 lost;
    vf64 product = mul(x, y);
    *hi = two_sum(*hi, product, &lost);
    add_losses(lost, mul_sub(x, y, product), lo, spread);
}

/* x0 + x1, or x0 y0 + x1 y1. */
SBI_INLINE void add_two_terms(bool products, vf64 x0, vf64 y0, vf64 x1, vf64 y1, vf64 *hi, vf64 *lo,
                              vf64 *spread)
{
    if (products) {
        add_product(x0, y0, hi, lo, spread);
        add_product(x1, y1, hi, lo, spread);
    } else {
        vf64 lost0;
        vf64 lost1;
        *hi = two_sum(two_sum(*hi, x0, &lost0), x1, &lost1);
        add_losses(lost0, lost1, lo, spread);
    }
}

/* The error of each lane after a chain. */
SBI_INLINE vf64 chain_error(bool products, size_t terms, vf64 spread)
{
    (void)terms;
    return mul_add(spread, 4 * ROUNDOFF, products ? UNDERFLOW_BOUND : 0.0);
}

/* Adds up the lanes: exactly for the part of hi on a common grid, and with seven roundings for the
 * rest, which in each lane is at most u pivot + spread. */
SBI_INLINE sbi_estimate join_lanes(bool products, size_t terms, vf64 hi, vf64 lo, vf64 spread)
{
    vf64 pivot = pivot_for(lane_total(absolute(hi)));
    vf64 coarse = on_grid(hi, pivot);
    vf64 all_spread = mul_add(pivot, 2 * ROUNDOFF * (double)(int)LANES, 3 * lane_total(spread));
    sbi_estimate total = {lane_total(coarse), lane_total(add(sub(hi, coarse), lo)),
                          first_lane(chain_error(products, terms, all_spread))};
    return total;
}

/* The commonest case of decide.h, for one sum rounded to f64. The result does not wait for the
 * test. */
SBI_INLINE bool decide_plain_sum(sbi_estimate sum, void *result)
{
    /* Any error but zero is above 4u |lo|, so doubling it also covers the rounding of the ends. */
    *(double *)result = sum.hi + sum.lo;
    return sum.hi + (sum.lo - 2 * sum.error) == sum.hi + (sum.lo + 2 * sum.error);
}

#endif
