/* The core of log and log1p, and the parts of it that log_fast shares.
 *
 * x = 2^e m, with m within about a factor sqrt(2) of 1. A table gives c, near 1 / m and of so few
 * bits that r = m c - 1 is exact, and c = 1 around m = 1. Then |r| <= 3/1024, and
 *
 *     log(x) = (e ln 2 - log c) + (r - r^2 / 2) + r^3 P(r).
 *
 * The head of the first bracket is an exact multiple of 2^-42, and the second is kept as two
 * doubles.
 *
 * Error, in units of |r|^3 u, with P near 1/3: 1/4 from P itself (Sollya); 0.51 from evaluating it;
 * 0.67 from the two roundings in r^3; 0.34 each from the low part and the ends of the rounding
 * test. The sum is below 2.2, and |r|^3 <= 2^-16.8 |log x| (the table's script checks each row),
 * which makes 2^-68.6 of the result. All other roundings add less than 2^-82 of it. */
#ifndef SBI_KERNELS_F64_LOG_CORE_H
#define SBI_KERNELS_F64_LOG_CORE_H

#include "kernels/f64/log_table.h"
#include "kernels/f64/polynomials.h"
#include "kernels/f64/rounding.h"
#include "src/base/lanes/pairs.h"

static const double LOG_ERROR = 0x1.6p-69;

SBI_INLINE m64 is_positive_normal(vf64 x)
{
    return both(ge(x, DBL_MIN), le(x, DBL_MAX));
}

/* The bits of a positive x; for a subnormal, as if the exponent field went on below 1. */
SBI_INLINE vu64 log_normalized_bits(vf64 x)
{
    vf64 raised = sub(bit_or(x, 1.0), 1.0); /* 2^1022 x, with no arithmetic on a subnormal */
    return choose(lt(x, DBL_MIN), sub(bits_of(raised), UINT64_C(1022) << 52), bits_of(x));
}

/* y where x is positive and finite, and elsewhere the logarithm's special value. */
SBI_INLINE vf64 log_special_values(vf64 x, vf64 y)
{
    y = choose(gt(x, 0.0), y, nan_f64());
    return choose(eq(x, 0.0), splat(-F64_INFINITY), choose(gt(x, DBL_MAX), x, y));
}

/* e + 2048 in the top 12 bits, and m's distance from LOG_START below them. */
SBI_INLINE vu64 log_position(vu64 bits)
{
    return add(bits, (UINT64_C(2048) << 52) - LOG_START);
}

SBI_INLINE vf64 log_exponent(vu64 position)
{
    return sub(bit_or(float_of_bits(shift_right(position, 52)), 0x1p52), 0x1p52 + 2048);
}

/* m / 2^shift */
SBI_INLINE vf64 log_significand(vu64 position, uint64_t shift)
{
    return float_of_bits(
        add(bit_and(position, (UINT64_C(1) << 52) - 1), LOG_START - (shift << 52)));
}

/* Returns r, and stores e ln 2 - log c. */
SBI_INLINE vf64 log_reduce(vu64 bits, vf64 *base, vf64 *base_low)
{
    vu64 position = log_position(bits);
    vf64 low;
    vf64 packed = gather_pair(LOG_TABLE, bit_and(shift_right(position, 44), 255), &low);
    vf64 c512 = round_even(packed);
    vf64 e = log_exponent(position);
    *base = mul_add(e, LOG_LN2_HIGH, sub(packed, c512));
    *base_low = mul_add(e, LOG_LN2_LOW, low);
    return mul_sub(log_significand(position, 9), c512, 1.0);
}

/* The estimate of base + base_low + log(1 + r). */
SBI_INLINE vf64 log_rebuild(vf64 base, vf64 base_low, vf64 r, vf64 *low, vf64 *error)
{
    vf64 square_rest;
    vf64 sum_rest;
    vf64 high = fast_two_sum(base, product_sum(mul(r, -0.5), r, r, &square_rest), &sum_rest);
    vf64 p = polynomial_by_pairs(r, LOG_TAIL, SBI_COUNT(LOG_TAIL));
    *low = mul_add(mul(mul(r, r), r), p, add(add(base_low, square_rest), sum_rest));
    *error = mul(absolute(high), LOG_ERROR);
    return high;
}

#endif
