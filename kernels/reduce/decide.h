/* From estimates of a sum and a sum of squares to a correctly rounded result, or to NaN where they
 * cannot tell. This is Ziv's test: a result is decided when both ends of its interval round alike.
 */
#ifndef SBI_KERNELS_REDUCE_DECIDE_H
#define SBI_KERNELS_REDUCE_DECIDE_H

#include "kernels/reduce/estimate.h"
#include "kernels/reduce/goal.h"

/* To a format narrower than double. Past its largest number, the result is merely too large. */
SBI_INLINE vf64 round_to_format(vf64 x, const sbi_format *format)
{
    vf64 shift = mul(greater(binade(x), format->least_normal), format->shifter);
    return copy_sign(sub(add(x, shift), shift), x);
}

SBI_INLINE vf64 if_same(vf64 lower, vf64 upper)
{
    return choose(eq(bits_of(lower), bits_of(upper)), lower, (double)NAN);
}

/* How far from x to put the ends, so that they cover the error even after their own rounding. */
SBI_INLINE vf64 margin(vf64 x, vf64 error)
{
    return drop(eq(error, 0.0), mul_add(absolute(x), 4 * ROUNDOFF, add(error, error)));
}

SBI_INLINE vf64 decide_number(vf64 x, vf64 error, const sbi_format *format)
{
    vf64 reach = margin(x, error);
    return if_same(round_to_format(sub(x, reach), format), round_to_format(add(x, reach), format));
}

SBI_INLINE vf64 decide_estimate(vf64 hi, vf64 lo, vf64 error, const sbi_format *format)
{
    normalise(&hi, &lo);
    if (format->precision < DBL_MANT_DIG)
        return decide_number(hi, add(error, absolute(lo)), format);
    vf64 reach = margin(lo, error);
    return if_same(add(hi, sub(lo, reach)), add(hi, add(lo, reach)));
}

/* A narrow result needs only the first step of divide_estimate(). */
SBI_INLINE vf64 decide_mean(vf64 hi, vf64 lo, vf64 error, const sbi_goal *goal)
{
    double n = (double)(int64_t)goal->count;
    normalise(&hi, &lo);
    if (goal->format->precision == DBL_MANT_DIG) {
        divide_estimate(&hi, &lo, &error, n);
        return decide_estimate(hi, lo, error, goal->format);
    }
    vf64 mean = divide(hi, n);
    vf64 left = add(add(error, absolute(lo)), absolute(neg_mul_add(mean, n, hi)));
    vf64 bound = mul_add(left, 1.0 / n, keep(gt(left, 0.0), UNDERFLOW_BOUND));
    return decide_number(mean, bound, goal->format);
}

/* For each operation that needs one sum. */
SBI_INLINE vf64 decide_sum(vf64 hi, vf64 lo, vf64 error, const sbi_goal *goal)
{
    if (goal->divided)
        return decide_mean(hi, lo, error, goal);
    if (goal->rooted) {
        normalise(&hi, &lo);
        root_of_estimate(&hi, &lo, &error);
    }
    return decide_estimate(hi, lo, error, goal->format);
}

/* (squares - sum * mean) / divisor, or its root. */
SBI_INLINE vf64 decide_variance(vf64 sum_hi, vf64 sum_lo, vf64 sum_error, vf64 hi, vf64 lo,
                                vf64 error, const sbi_goal *goal)
{
    normalise(&sum_hi, &sum_lo);
    vf64 mean_hi = sum_hi;
    vf64 mean_lo = sum_lo;
    vf64 mean_error = sum_error;
    divide_estimate(&mean_hi, &mean_lo, &mean_error, (double)(int64_t)goal->count);
    multiply_estimate(&sum_hi, &sum_lo, &sum_error, mean_hi, mean_lo, mean_error);
    add_estimate(&hi, &lo, &error, negate(sum_hi), negate(sum_lo), sum_error);
    normalise(&hi, &lo);
    error = add(error, drop(is_exactly_zero(hi, error), UNDERFLOW_BOUND));
    divide_estimate(&hi, &lo, &error, sbi_variance_divisor(goal));
    if (goal->rooted)
        root_of_estimate(&hi, &lo, &error);
    return decide_estimate(hi, lo, error, goal->format);
}

#endif
