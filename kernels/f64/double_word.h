/* Double-word arithmetic: a number is the sum of a double and a low part of about its last place.
 *
 * Each operation is within 2^-101 of its result, if no low part exceeds 2^-51 of its number and
 * nothing underflows. */
#ifndef SBI_KERNELS_F64_DOUBLE_WORD_H
#define SBI_KERNELS_F64_DOUBLE_WORD_H

#include "kernels/f64/constants.h"
#include "kernels/f64/rounding.h"
#include "kernels/two_sum.h"

/* Shrinks the low part, which must be the smaller one, to half a last place. Exact. */
SBI_INLINE vf64 normalized(vf64 high, vf64 *low)
{
    return fast_two_sum(high, *low, low);
}

/* Exact. */
SBI_INLINE vf64 two_product(vf64 a, vf64 b, vf64 *low)
{
    vf64 product = mul(a, b);
    *low = mul_sub(a, b, product);
    return product;
}

/* a (b + b_low) */
SBI_INLINE vf64 times_pair(vf64 a, vf64 b, vf64 b_low, vf64 *low)
{
    vf64 product = two_product(a, b, low);
    *low = mul_add(a, b_low, *low);
    return product;
}

SBI_INLINE vf64 times_constant(vf64 a, const double c[2], vf64 *low)
{
    return times_pair(a, splat(c[0]), splat(c[1]), low);
}

SBI_INLINE vf64 pair_product(vf64 a, vf64 a_low, vf64 b, vf64 b_low, vf64 *low)
{
    vf64 product = times_pair(a, b, b_low, low);
    *low = mul_add(a_low, b, *low);
    return product;
}

SBI_INLINE vf64 pair_quotient(vf64 n, vf64 n_low, vf64 d, vf64 d_low, vf64 *low)
{
    vf64 inverse = divide(splat(1.0), d);
    vf64 y = mul(n, inverse);
    *low = mul(add(neg_mul_add(y, d, n), neg_mul_add(y, d_low, n_low)), inverse);
    return y;
}

/* a may be 0. */
SBI_INLINE vf64 pair_root(vf64 a, vf64 a_low, vf64 *low)
{
    vf64 root = square_root(a);
    *low = divide(add(neg_mul_add(root, root, a), a_low), mul_add(root, 2.0, DBL_MIN));
    return root;
}

/* sqrt(sign x^2 + c), for a sign and a c of 1 or -1 that keep it real. */
SBI_INLINE vf64 root_of_square_plus(double sign, vf64 x, double c, vf64 *low)
{
    vf64 square_low;
    vf64 sum_low;
    vf64 square = two_product(mul(x, sign), x, &square_low);
    vf64 sum = sign < 0 ? fast_two_sum(splat(c), square, &sum_low)
               : c < 0  ? fast_two_sum(square, splat(c), &sum_low)
                        : sorted_two_sum(square, c, &sum_low);
    sum_low = add(sum_low, square_low);
    if (sign != c) /* they may cancel */
        sum = normalized(sum, &sum_low);
    return pair_root(sum, sum_low, low);
}

/* A power of two that brings any positive x between 2^-374 and 2^424; 1 if it is far inside. */
SBI_INLINE vf64 moderating_scale(vf64 x)
{
    return choose(gt(x, 0x1p300), splat(0x1p-600), choose(lt(x, 0x1p-300), splat(0x1p702), 1.0));
}

SBI_INLINE m64 is_moderate(vf64 x)
{
    return both(ge(x, 0x1p-300), le(x, 0x1p300));
}

#endif
