/* The exact sum of two doubles of any sizes, and the additions that it is made of. */
#ifndef SBI_KERNELS_TWO_SUM_H
#define SBI_KERNELS_TWO_SUM_H

#include "src/base/lanes/lanes.h"

/* a b + c, where fusing makes no difference or only helps. A single lane may have no hardware for
 * it. With b = 1 this is an addition that leaves the adders free, on CPUs that have their own. */
SBI_INLINE vf64 loose_mul_add(vf64 a, vf64 b, vf64 c)
{
    return LANES > 1 ? mul_add(a, b, c) : add(mul(a, b), c);
}

SBI_INLINE vf64 add_aside(vf64 a, vf64 b)
{
    return loose_mul_add(a, splat(1.0), b);
}

SBI_INLINE vf64 sub_aside(vf64 a, vf64 b)
{
    return LANES > 1 ? neg_mul_add(b, 1.0, a) : sub(a, b);
}

/* Knuth's 2Sum: returns a + b, and what its rounding lost. */
SBI_INLINE vf64 two_sum(vf64 a, vf64 b, vf64 *lost)
{
    vf64 sum = add(a, b);
    vf64 b_part = sub(sum, a);
    *lost = add_aside(sub_aside(a, sub(sum, b_part)), sub_aside(b, b_part));
    return sum;
}

#endif
