/* Estimates: a real number known to lie within `error` of hi + lo.
 *
 * An error of zero means that it is hi + lo exactly, and addition and division by an integer keep
 * that whenever they lose nothing, which is how ties are decided. Errors are themselves rounded, so
 * whoever reads one doubles it. An overflow leaves a NaN or an infinity, which decides nothing.
 *
 * SVE vectors fit in no struct, so each operation updates an estimate through three pointers. */
#ifndef SBI_KERNELS_REDUCE_ESTIMATE_H
#define SBI_KERNELS_REDUCE_ESTIMATE_H

#include "kernels/two_sum.h"

/* The relative error of one rounding, called u in the comments. */
static const double ROUNDOFF = 0x1p-53;

/* Covers whatever underflows in a block of products. */
static const double UNDERFLOW_BOUND = 0x1p-1000;

/* 64 u^2: covers the terms of second order in a product or a root, each shown where it is used. */
static const double SECOND_ORDER = 0x1p-100;

/* The power of two at or below |x|; zero for a subnormal. */
SBI_INLINE vf64 binade(vf64 x)
{
    return bit_and(x, (double)INFINITY);
}

/* x rounded to a grid, for a power of two `pivot` of at least twice the sum of all |x|. The results
 * then add up exactly in any order, and x minus its result is exact too. */
SBI_INLINE vf64 on_grid(vf64 x, vf64 pivot)
{
    return sub(add(pivot, x), pivot);
}

SBI_INLINE vf64 pivot_for(double total_magnitude)
{
    return mul(binade(splat(total_magnitude)), 4.0);
}

/* Just under the least of |x| and `least`, passing over zeros: one below a zero's bits is a NaN. */
SBI_INLINE vf32 least_nonzero_f32(vf32 x, vf32 least)
{
    return lesser(float_of_bits(sub(bits_of(absolute(x)), 1)), least);
}

SBI_INLINE vf64 least_nonzero_f64(vf64 x, vf64 least)
{
    return lesser(float_of_bits(sub(bits_of(absolute(x)), 1)), least);
}

SBI_INLINE m64 is_exactly_zero(vf64 hi, vf64 error)
{
    return eq(add(absolute(hi), error), 0.0);
}

/* Afterwards |lo| <= u |hi|. */
SBI_INLINE void normalise(vf64 *hi, vf64 *lo)
{
    *hi = two_sum(*hi, *lo, lo);
}

SBI_INLINE void add_number(vf64 *hi, vf64 *lo, vf64 *error, vf64 x)
{
    vf64 lost;
    *hi = two_sum(*hi, x, &lost);
    *lo = two_sum(*lo, lost, &lost);
    *error = add(*error, absolute(lost));
}

SBI_INLINE void add_estimate(vf64 *hi, vf64 *lo, vf64 *error, vf64 b_hi, vf64 b_lo, vf64 b_error)
{
    vf64 lost;
    add_number(hi, lo, error, b_hi);
    *lo = two_sum(*lo, b_lo, &lost);
    *error = add(*error, add(b_error, absolute(lost)));
}

/* Long division of a normalised estimate. For an integer d > 0 the remainders are exact even where
 * they are subnormal; for any other, the error must already hold UNDERFLOW_BOUND. */
SBI_INLINE void divide_estimate(vf64 *hi, vf64 *lo, vf64 *error, double d)
{
    vf64 lost;
    vf64 quotient = divide(*hi, d);
    vf64 remainder = two_sum(neg_mul_add(quotient, d, *hi), *lo, &lost);
    *hi = quotient;
    *lo = divide(remainder, d);
    vf64 left = add(add(*error, absolute(lost)), absolute(neg_mul_add(*lo, d, remainder)));
    *error = mul_add(left, 1.0 / d, keep(gt(left, 0.0), UNDERFLOW_BOUND));
}

/* Both must be nearly normalised: |lo| <= 4u |hi|. Relative to the product, leaving out lo b_lo
 * costs 16 u^2, and the two roundings of the low part 5 u^2 and 9 u^2. */
SBI_INLINE void multiply_estimate(vf64 *hi, vf64 *lo, vf64 *error, vf64 b_hi, vf64 b_lo,
                                  vf64 b_error)
{
    vf64 product = mul(*hi, b_hi);
    vf64 own = mul_add(absolute(product), SECOND_ORDER, UNDERFLOW_BOUND);
    vf64 inherited = mul_add(add(absolute(*hi), *error), b_error, mul(absolute(b_hi), *error));
    *error = add(inherited, drop(is_exactly_zero(*hi, *error), own));
    *lo = mul_add(*hi, b_lo, mul_add(*lo, b_hi, mul_sub(*hi, b_hi, product)));
    *hi = product;
}

/* One Newton step from the root of hi, for a nearly normalised estimate. An error e in v moves the
 * root by at most e / sqrt(v). The step is at most 3u of the root, so its three roundings cost 9
 * u^2, and the term that it leaves out 4.5 u^2. */
SBI_INLINE void root_of_estimate(vf64 *hi, vf64 *lo, vf64 *error)
{
    m64 zero = is_exactly_zero(*hi, *error);
    vf64 root = square_root(*hi);
    vf64 inverse = drop(zero, divide(1.0, root));
    *lo = mul(add(neg_mul_add(root, root, *hi), *lo), mul(inverse, 0.5));
    *error = mul_add(add(*error, UNDERFLOW_BOUND), inverse, mul(root, SECOND_ORDER));
    *hi = root;
}

#endif
