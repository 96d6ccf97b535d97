/* What the f64 kernels share: polynomials, exact sums and Ziv's test.
 *
 * A kernel's NAME_estimate returns `high`, and stores `low` and `error`, such that the true value
 * lies between high + RN(low - error) and high + RN(low + error). If both ends round to one double,
 * that is the result. If not, the lane is open, and NAME_last_f64 refines it, mostly by rounding a
 * wide value within 2^-208; docs/f64.md says why that is enough. In the bounds, u = 2^-53. */
#ifndef SBI_KERNELS_F64_ROUNDING_H
#define SBI_KERNELS_F64_ROUNDING_H

#include "kernels/common.h"
#include "src/base/refine.h"
#include "src/base/wide/wide.h"

static const uint64_t F64_ONE_BITS = UINT64_C(1023) << 52;
static const double F64_INFINITY = (double)INFINITY;

SBI_INLINE vf64 nan_f64(void)
{
    return float_of_bits(SBI_NAN_F64);
}

/* A NaN passes through. */
SBI_INLINE vf64 clamp_f64(vf64 x, double low, double high)
{
    return greater(low, lesser(high, x));
}

/* c[0] + c[1] x + ..., by Horner's rule in x^2 over pairs of terms, which halves the chain. */
SBI_INLINE vf64 polynomial_by_pairs(vf64 x, const double *c, size_t count)
{
    vf64 x2 = mul(x, x);
    size_t i = (count - 1) & ~(size_t)1;
    vf64 y = count % 2 == 0 ? mul_add(x, c[count - 1], c[i]) : splat(c[i]);
#pragma GCC unroll 8
    for (; i > 0; i -= 2)
        y = mul_add(y, x2, mul_add(x, c[i - 1], c[i - 2]));
    return y;
}

/* Fast2Sum: returns RN(a + b) and stores what it lacks. Exact if a is a multiple of b's ULP. */
SBI_INLINE vf64 fast_two_sum(vf64 a, vf64 b, vf64 *rest)
{
    vf64 sum = add(a, b);
    *rest = add(sub(a, sum), b);
    return sum;
}

/* The same in either order, provided that the greater is also the larger in size. */
SBI_INLINE vf64 sorted_two_sum(vf64 a, double b, vf64 *rest)
{
    return fast_two_sum(greater(splat(b), a), lesser(splat(b), a), rest);
}

/* Returns RN(ab + c) and stores what it lacks, rounded. c minus the result must be a double. */
SBI_INLINE vf64 product_sum(vf64 a, vf64 b, vf64 c, vf64 *rest)
{
    vf64 sum = mul_add(a, b, c);
    *rest = mul_add(a, b, sub(c, sum));
    return sum;
}

/* Rounds an estimate by Ziv's test. A NaN counts as decided. */
SBI_INLINE vf64 round_estimate(vf64 high, vf64 low, vf64 error, m64 *open)
{
    vf64 below = add(high, sub(low, error));
    vf64 above = add(high, add(low, error));
    *open = lt(below, above);
    return above;
}

/* Rounds a positive estimate times 2^e, where the product may be subnormal. `power` is
 * (e + 1023) << 52, modulo 2^64. With b = 2^(-1022 - e), the doubles from b to 2b are spaced as the
 * subnormals are from 0 to b, so a lane below b is rounded with b added. Only integer operations
 * touch a subnormal. */
SBI_INLINE vf64 round_scaled_estimate(vf64 high, vf64 low, vf64 error, vu64 power, m64 *open)
{
    vf64 b = float_of_bits(sub(splat(UINT64_C(1024) << 52), power)); /* not positive if e > 0 */
    m64 subnormal = lt(add(high, low), b);
    b = keep(subnormal, b);
    vf64 rest;
    vf64 raised = fast_two_sum(b, high, &rest);
    vf64 y = round_estimate(raised, add(low, rest), mul_add(b, 0x1p-100, error), open);
    vu64 shift = choose(subnormal, bits_of(b), sub(splat(F64_ONE_BITS), power));
    return float_of_bits(sub(bits_of(y), shift));
}

/* y, with the last stage's result for the arguments a and b in the open lanes. */
SBI_INLINE vf64 refined2_f64(vf64 y, m64 open, vf64 a, vf64 b, sbi_refiner refiner)
{
    if (SBI_LIKELY(!any(open)))
        return y;
    double lanes[4][MAX_LANES] SBI_ALIGNED;
    store(lanes[0], a);
    store(lanes[1], b);
    store(lanes[2], choose(open, negate(y), y));
    store(lanes[3], y);
    sbi_refine(refiner, SB_F64, LANES, lanes[0], lanes[1], lanes[2], lanes[3]);
    return load(lanes[3]);
}

SBI_INLINE vf64 refined_f64(vf64 y, m64 open, vf64 x, double (*last)(double))
{
    const sbi_refiner refiner = {last, NULL};
    return refined2_f64(y, open, x, x, refiner);
}

/* The same as round_scaled_estimate, but the product may also overflow; `normal` if it does neither
 * in any lane. */
SBI_INLINE vf64 round_times_power(bool normal, vf64 high, vf64 low, vf64 error, vu64 power,
                                  m64 *open)
{
    if (SBI_LIKELY(normal))
        return mul(round_estimate(high, low, error, open), float_of_bits(power));
    vf64 y = round_scaled_estimate(high, low, error, power, open);
    m64 overflows = either(invert(le(y, DBL_MAX)), lt_signed(bits_of(y), 0));
    return choose(overflows, splat(F64_INFINITY), y);
}

typedef vf64 estimator(vf64 x, vf64 *low, vf64 *error);
typedef vf64 scaled_estimator(vf64 x, vf64 *low, vf64 *error, vu64 *power);

/* Both stages of a function. */
SBI_INLINE vf64 rounded_f64(vf64 x, estimator *estimate, double (*last)(double))
{
    vf64 low;
    vf64 error;
    m64 open;
    vf64 high = estimate(x, &low, &error);
    vf64 y = round_estimate(high, low, error, &open);
    return refined_f64(y, open, x, last);
}

/* `normal` must be false if a lane is NaN, which gives NaN. */
SBI_INLINE vf64 rounded_scaled_f64(vf64 x, bool normal, scaled_estimator *estimate,
                                   double (*last)(double))
{
    vf64 low;
    vf64 error;
    vu64 power;
    m64 open;
    vf64 high = estimate(x, &low, &error, &power);
    vf64 y = round_times_power(normal, high, low, error, power, &open);
    y = refined_f64(y, open, x, last);
    return SBI_LIKELY(normal) ? y : choose(is_nan(x), nan_f64(), y);
}

/* Below this, x (1 +- x^2 / 3) rounds to x. */
static const double ROUNDS_TO_X = 0x1p-27;

/* Of an odd function that rounds to x near 0. The estimate sees sizes from ROUNDS_TO_X up to
 * `limit`; above that the result's size is `beyond`. */
SBI_INLINE vf64 rounded_odd_f64(vf64 x, double limit, vf64 beyond, estimator *estimate,
                                double (*last)(double))
{
    vf64 size = absolute(x);
    m64 inside = both(ge(size, ROUNDS_TO_X), le(size, limit));
    vf64 y = rounded_f64(choose(inside, size, 0.5), estimate, last);
    if (SBI_LIKELY(all(inside)))
        return bit_xor(y, bit_and(x, -0.0));
    y = choose(inside, y, choose(gt(size, limit), beyond, size));
    return one_nan(bit_xor(y, bit_and(x, -0.0)));
}

#endif
