/* log2 in f64 lanes, under the logarithms, the inverse hyperbolic functions, cbrt and pow.
 *
 * With p = 2^k the power of two nearest to x on a log scale, and s = (x - p) / (x + p),
 * log2(x) = k + 2 atanh(s) / ln 2, where |s| <= 3 - 2 sqrt 2. The difference x - p is exact, so the
 * error stays relative near x = 1. Subnormal floats are normal doubles, and need no care.
 */
#ifndef SBI_KERNELS_F32_LOGARITHM_H
#define SBI_KERNELS_F32_LOGARITHM_H

#include "kernels/f32/rounding.h"

static const double LN2 = 0x1.62e42fefa39efp-1;

/* 2 atanh(s) / (s ln 2) in s^2, within 2^-37.7. */
static const double LOG2[] = {0x1.71547652bedf3p1, 0x1.ec709d12cf977p-1, 0x1.27777fe843c29p-1,
                              0x1.a58d88f258bc4p-2, 0x1.5ce85101959bap-2};

/* Relative; it leaves 2^-42 for the error of a caller's argument. */
static const double LOG2_ERROR = 0x1p-37;

/* Returns p, and sets *minus_k, for a positive x. Subtracting -k keeps the sign of a zero. */
SBI_INLINE vf64 nearest_power_of_two(vf64 x, vf64 *minus_k)
{
    const uint64_t sqrt2_to_2 = UINT64_C(0x00095f619980c433); /* carries from sqrt 2 up */
    vu64 biased = shift_right(add(bits_of(x), sqrt2_to_2), 52);
    *minus_k = sub(0x1p52 + 1023, bit_or(float_of_bits(biased), 0x1p52));
    return float_of_bits(shift_left(biased, 52));
}

SBI_INLINE vf64 log2_of_parts(vf64 s, vf64 minus_k)
{
    return mul_sub(s, POLYNOMIAL_F64(mul(s, s), LOG2), minus_k);
}

/* For a positive, finite x; anything else gives an arbitrary value. */
SBI_INLINE vf64 log2_lanes(vf64 x)
{
    vf64 minus_k;
    vf64 p = nearest_power_of_two(x, &minus_k);
    return log2_of_parts(divide(sub(x, p), add(x, p)), minus_k);
}

/* log(1 + x) for a finite x > -1. The rounded sum only picks p; the 1 joins p, not x. */
SBI_INLINE vf64 log1p_lanes(vf64 x)
{
    vf64 minus_k;
    vf64 p = nearest_power_of_two(add(x, 1.0), &minus_k);
    return mul(log2_of_parts(divide(sub(x, sub(p, 1.0)), add(x, add(p, 1.0))), minus_k), LN2);
}

#endif
