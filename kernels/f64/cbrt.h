/* cbrt(x), correctly rounded.
 *
 * A third of x's bits gives r within 3.5% of x^(-1/3). With e = 1 - x r^3, that is r (1 + e / 3 +
 * 2 e^2 / 9 + 14 e^3 / 81 + ...). Four terms bring r within 2^-15.5, and then three within 2^-44.2.
 * So y = x r^2 is within 2^-43.1, and one Newton step from an exact y^3, with r^2 for 1 / y^2,
 * leaves twice the square of that. No cube of a midpoint is a double. */
#ifndef SBI_KERNELS_F64_CBRT_H
#define SBI_KERNELS_F64_CBRT_H

#include "kernels/f64/double_word.h"

static const double CBRT_SERIES[] = {1.0 / 3, 2.0 / 9, 14.0 / 81};

SBI_INLINE vf64 closer_inverse_cbrt(vf64 x, vf64 r, size_t terms)
{
    vf64 e = neg_mul_add(mul(x, r), mul(r, r), 1.0);
    return mul_add(mul(r, e), horner_f64(e, CBRT_SERIES, terms), r);
}

/* For x between 2^-400 and 2^430. */
SBI_INLINE vf64 cbrt_estimate(vf64 x, vf64 *low, vf64 *error)
{
    /* The high word of r is 0x553ef0ff less a third of x's; here both have 2^52 added. */
    vf64 word = bit_or(float_of_bits(shift_right(bits_of(x), 32)), 0x1p52);
    word = mul_add(word, -1.0 / 3, 0x1p52 / 3 + 0x1p52 + 0x553ef0ff);
    vf64 r = float_of_bits(shift_left(bits_of(word), 32));
    r = closer_inverse_cbrt(x, closer_inverse_cbrt(x, r, 3), 2);

    vf64 y = mul(x, mul(r, r));
    vf64 square_low;
    vf64 square = two_product(y, y, &square_low);
    vf64 residual = neg_mul_add(square_low, y, neg_mul_add(square, y, x));
    *low = mul(residual, mul(mul(r, r), 1.0 / 3));
    *error = mul(y, 0x1p-85);
    return y;
}

static double cbrt_last_f64(double x)
{
    return sbi_wide_to_double(sbi_wide_cbrt(sbi_wide_of(x)));
}

SBI_INLINE vf64 cbrt_f64(vf64 x)
{
    vf64 size = absolute(x);
    if (SBI_LIKELY(all(is_moderate(size))))
        return copy_sign(rounded_f64(size, cbrt_estimate, cbrt_last_f64), x);
    m64 inside = both(gt(size, 0.0), le(size, DBL_MAX));
    vf64 scale = moderating_scale(size);
    vf64 back =
        choose(lt(scale, 1.0), splat(0x1p200), choose(gt(scale, 1.0), splat(0x1p-234), 1.0));
    vf64 y = rounded_f64(choose(inside, mul(size, scale), 1.0), cbrt_estimate, cbrt_last_f64);
    return choose(inside, copy_sign(mul(y, back), x), one_nan(x));
}

#endif
