/* erf and erfc, correctly rounded.
 *
 * erf, and exp(x^2) erfc(x), each have a table of polynomials of degree 10 in the distance h from a
 * row's node. The first three coefficients are double-word numbers, so only the tail from h^3 on
 * meets ordinary roundings.
 *
 * Error: that tail is the sum's low part, and passes through seven, from its coefficients to Ziv's
 * test. The table's script checks that an eighth, and 2^-70 of the result, cover the fit and
 * the terms that cancel within the tail. erfc adds the exponential's EXP_ERROR; x^2 is exact. */
#ifndef SBI_KERNELS_F64_ERF_H
#define SBI_KERNELS_F64_ERF_H

#include "kernels/f64/double_word.h"
#include "kernels/f64/erf_table.h"
#include "kernels/f64/exp_core.h"

/* The value of a row's polynomial. Neither product is above half the term that it is added to,
 * unless that is 0. */
SBI_INLINE vf64 row_estimate(const double *table, vu64 row, vf64 h, vf64 *low, vf64 *error)
{
    vu64 at = sub(shift_left(row, 3), row); /* seven pairs a row */
    vf64 h2 = mul(h, h);
    vf64 second;
    vf64 first = gather_pair(table + 12, at, &second);
    vf64 tail = mul_add(second, h, first);
    UNROLL(3)
    for (size_t i = 10; i >= 6; i -= 2) {
        first = gather_pair(table + i, at, &second);
        tail = mul_add(tail, h2, mul_add(second, h, first));
    }
    vf64 high = gather_pair(table + 4, at, &second);
    *low = mul_add(tail, h, second);
    UNROLL(2)
    for (size_t i = 2; i > 0; i--) {
        vf64 rest;
        first = gather_pair(table + 2 * i - 2, at, &second);
        high = product_sum(high, h, first, &rest);
        *low = mul_add(*low, h, add(rest, second));
    }
    *error = mul_add(absolute(*low), 8 * 0x1p-53, mul(high, 0x1p-70));
    return high;
}

/* erf rounds to 1 from here up, and erfc to 2 from its negative down. */
static const double ERF_ONE_LIMIT = 5.95;
static const double ERFC_ZERO_LIMIT = 27.3;

/* For x >= 0. Near 0 erf is linear, so a tiny x is scaled up. */
SBI_INLINE vf64 erf_estimate(vf64 x, vf64 *low, vf64 *error, vu64 *power)
{
    const double shift = INTEGER_SHIFT_F64 / 16;
    m64 tiny = lt(x, 0x1p-300);
    *power = sub(splat(F64_ONE_BITS), keep(tiny, splat(UINT64_C(200) << 52)));
    vf64 held = mul(lesser(x, ERF_ONE_LIMIT), choose(tiny, splat(0x1p200), 1.0));
    vf64 shifted = add(held, shift);
    vu64 row = bit_and(bits_of(shifted), 127);
    return row_estimate(ERF_TABLE, row, sub(held, sub(shifted, shift)), low, error);
}

static double erf_last_f64(double x)
{
    return sbi_wide_to_double(sbi_wide_erf(sbi_wide_of(x)));
}

SBI_INLINE vf64 erf_f64(vf64 x)
{
    vf64 size = absolute(x);
    vf64 y = rounded_scaled_f64(size, all(ge(size, DBL_MIN)), erf_estimate, erf_last_f64);
    return one_nan(copy_sign(y, x));
}

/* Of erfc(x + x_low) / 2^e, for x >= -6.1. x_low enters by the slope, 2 exp(-x^2) / sqrt(pi), which
 * leaves out less than 2^-84. */
SBI_INLINE vf64 erfc_of_pair(vf64 x, vf64 x_low, vf64 *low, vf64 *error, vu64 *power)
{
    /* The nodes, plus 2, are the numbers of six bits. A tie goes down, which keeps h exact. */
    vf64 size = lesser(absolute(x), ERFC_ZERO_LIMIT);
    vu64 node = shift_right(add(bits_of(add(size, 2.0)), (UINT64_C(1) << 46) - 1), 47);
    vf64 h = sub(size, sub(float_of_bits(shift_left(node, 47)), 2.0));
    vf64 m_low;
    vf64 m = row_estimate(ERFCX_TABLE, sub(node, UINT64_C(1024) << 5), h, &m_low, error);
    m = normalized(m, &m_low);
    m_low = neg_mul_add(bit_xor(x_low, bit_and(x, -0.0)), TWO_OVER_ROOT_PI, m_low);

    vf64 square_low;
    vf64 e_low;
    vf64 square = two_product(negate(size), size, &square_low);
    vf64 e = exp_of_pair(square, square_low, &e_low, power);
    e = normalized(e, &e_low);
    vf64 q_low;
    vf64 q = pair_product(e, e_low, m, m_low, &q_low);

    /* erfc(-x) = 2 - erfc(x) */
    m64 flipped = lt(x, 0.0);
    vf64 scale = choose(flipped, negate(float_of_bits(*power)), 1.0);
    vf64 base = keep(flipped, splat(2.0));
    *power = choose(flipped, splat(F64_ONE_BITS), *power);
    *error = mul_add(mul_add(e, *error, mul(q, EXP_ERROR)), absolute(scale), mul(base, 0x1p-104));
    vf64 high = fast_two_sum(base, mul(q, scale), low);
    *low = mul_add(q_low, scale, *low);
    return high;
}

SBI_INLINE vf64 erfc_estimate(vf64 x, vf64 *low, vf64 *error, vu64 *power)
{
    return erfc_of_pair(x, splat(0.0), low, error, power);
}

static double erfc_last_f64(double x)
{
    return sbi_wide_to_double(sbi_wide_erfc(sbi_wide_of(x)));
}

SBI_INLINE vf64 erfc_f64(vf64 x)
{
    vf64 held = clamp_f64(x, -ERF_ONE_LIMIT, ERFC_ZERO_LIMIT);
    return rounded_scaled_f64(held, all(le(x, 26.5)), erfc_estimate, erfc_last_f64);
}

#endif
