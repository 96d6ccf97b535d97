/* What the correctly rounded f64 kernels share: exact sums and the rounding test.
 *
 * A kernel's NAME_estimate returns `high`, and stores `low` and `error`, such that the true value
 * lies between high + RN(low - error) and high + RN(low + error). If both ends round to one double,
 * that is the result. If not, the lane goes to the last stage. In the bounds, u = 2^-53. */
#ifndef SBI_KERNELS_F64_ROUNDING_H
#define SBI_KERNELS_F64_ROUNDING_H

#include "kernels/f64/basics.h"
#include "src/base/wide/last_stage_f64.h"

/* Returns RN(a + b) and stores what it lacks. Exact if a is a multiple of the last place of b. */
SBI_INLINE vf64 ordered_sum(vf64 a, vf64 b, vf64 *rest)
{
    vf64 sum = add(a, b);
    *rest = add(sub(a, sum), b);
    return sum;
}

/* The same in either order, provided that the greater is also the larger in size. */
SBI_INLINE vf64 sorted_sum(vf64 a, double b, vf64 *rest)
{
    return ordered_sum(greater(splat(b), a), lesser(splat(b), a), rest);
}

/* Returns RN(ab + c) and stores what it lacks, rounded. c minus the result must be a double. */
SBI_INLINE vf64 product_sum(vf64 a, vf64 b, vf64 c, vf64 *rest)
{
    vf64 sum = mul_add(a, b, c);
    *rest = mul_add(a, b, sub(c, sum));
    return sum;
}

/* Rounds an estimate. A NaN counts as decided. */
SBI_INLINE vf64 round_estimate(vf64 high, vf64 low, vf64 error, m64 *undecided)
{
    vf64 below = add(high, sub(low, error));
    vf64 above = add(high, add(low, error));
    *undecided = lt(below, above);
    return above;
}

/* Rounds a positive estimate times 2^e, where the product may be subnormal. `power` is
 * (e + 1023) << 52, modulo 2^64. With b = 2^(-1022 - e), the doubles from b to 2b are spaced as the
 * subnormals are from 0 to b, so a lane below b is rounded with b added. Only integer operations
 * touch a subnormal. */
SBI_INLINE vf64 round_scaled_estimate(vf64 high, vf64 low, vf64 error, vu64 power, m64 *undecided)
{
    vf64 b = float_of_bits(sub(splat(UINT64_C(1024) << 52), power)); /* not positive if e > 0 */
    m64 subnormal = lt(add(high, low), b);
    b = keep(subnormal, b);
    vf64 rest;
    vf64 raised = ordered_sum(b, high, &rest);
    vf64 y = round_estimate(raised, add(low, rest), mul_add(b, 0x1p-100, error), undecided);
    vu64 shift = choose(subnormal, bits_of(b), sub(splat(F64_ONE_BITS), power));
    return float_of_bits(sub(bits_of(y), shift));
}

/* y, with last_stage(x) in the undecided lanes. */
SBI_INLINE vf64 settle_f64(vf64 x, vf64 y, m64 undecided, sbi_last_stage_f64 *last_stage)
{
    if (SBI_LIKELY(!any(undecided)))
        return y;
    double values[MAX_LANES] SBI_ALIGNED;
    uint64_t marks[MAX_LANES] SBI_ALIGNED;
    store(values, choose(undecided, x, y));
    store(marks, keep(undecided, splat(UINT64_C(1))));
    sbi_settle_f64(LANES, marks, values, last_stage);
    return load(values);
}

#endif
