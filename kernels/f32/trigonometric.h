/* sin, cos and tan in f64 lanes, for float arguments of any size.
 *
 * x / pi = k + r, with k an integer and |r| <= 1/2, so sin(x) = (-1)^k sin(pi r); cos(x) takes k
 * from the half-integers. 1/pi is a pair of doubles, and the first product is not rounded before k
 * is taken off. While x / pi < 2^33, that leaves r within 2^-72; and unless k is 0, no float has
 * |r| < 2^-31 (tools/coefficients/f32_bounds.py). A larger x is a multiple of a large power of two,
 * so the leading bits of 1/pi add only whole turns: a table by x's exponent leaves them out.
 */
#ifndef SBI_KERNELS_F32_TRIGONOMETRIC_H
#define SBI_KERNELS_F32_TRIGONOMETRIC_H

#include "kernels/common.h"

/* sin(pi r) / r in r^2, within 2^-43.8. */
static const double SINPI[] = {0x1.921fb54442b5dp1,   -0x1.4abbce6247dfcp2, 0x1.466bc66dc2dc4p1,
                               -0x1.32d2c96aefab8p-1, 0x1.5076fe3f45f0ep-4, -0x1.e297b8e4cecfp-8,
                               0x1.d4ea5e7fcf5d9p-12};

/* By biased exponent / 8. The high part is rounded down, so that -0 times each part is -0. */
static const double INVERSE_PI_HIGH[] = {
    0x1.45f306dc9c882p-2,  0x1.45f306dc9c882p-2,  0x1.45f306dc9c882p-2,  0x1.45f306dc9c882p-2,
    0x1.45f306dc9c882p-2,  0x1.45f306dc9c882p-2,  0x1.45f306dc9c882p-2,  0x1.45f306dc9c882p-2,
    0x1.45f306dc9c882p-2,  0x1.45f306dc9c882p-2,  0x1.45f306dc9c882p-2,  0x1.45f306dc9c882p-2,
    0x1.45f306dc9c882p-2,  0x1.45f306dc9c882p-2,  0x1.45f306dc9c882p-2,  0x1.45f306dc9c882p-2,
    0x1.45f306dc9c882p-2,  0x1.45f306dc9c882p-2,  0x1.45f306dc9c882p-2,  0x1.45f306dc9c882p-2,
    0x1.f306dc9c882a5p-10, 0x1.06dc9c882a53fp-18, 0x1.b9391054a7f09p-27, 0x1.391054a7f09d5p-35,
    0x1.1054a7f09d5f4p-43, 0x1.529fc2757d1f5p-53, 0x1.4fe13abe8fa9ap-60, 0x1.f84eafa3ea69bp-66,
    0x1.3abe8fa9a6eep-76,  0x1.5f47d4d377036p-83, 0x1.a3ea69bb81b6cp-90, 0x1.ea69bb81b6c52p-98};
static const double INVERSE_PI_LOW[] = {
    0x1.4a7f09d5f47d5p-55,  0x1.4a7f09d5f47d5p-55,  0x1.4a7f09d5f47d5p-55,  0x1.4a7f09d5f47d5p-55,
    0x1.4a7f09d5f47d5p-55,  0x1.4a7f09d5f47d5p-55,  0x1.4a7f09d5f47d5p-55,  0x1.4a7f09d5f47d5p-55,
    0x1.4a7f09d5f47d5p-55,  0x1.4a7f09d5f47d5p-55,  0x1.4a7f09d5f47d5p-55,  0x1.4a7f09d5f47d5p-55,
    0x1.4a7f09d5f47d5p-55,  0x1.4a7f09d5f47d5p-55,  0x1.4a7f09d5f47d5p-55,  0x1.4a7f09d5f47d5p-55,
    0x1.4a7f09d5f47d5p-55,  0x1.4a7f09d5f47d5p-55,  0x1.4a7f09d5f47d5p-55,  0x1.4a7f09d5f47d5p-55,
    0x1.fc2757d1f534ep-65,  0x1.09d5f47d4d377p-71,  0x1.abe8fa9a6ee07p-80,  0x1.e8fa9a6ee06dbp-88,
    0x1.f534ddc0db629p-97,  0x1.a6ee06db14acdp-108, 0x1.bb81b6c52b328p-114, 0x1.7036d8a5664f1p-119,
    0x1.b6c52b3278872p-130, 0x1.b14acc9e21c82p-136, 0x1.4acc9e21c821p-144,  0x1.664f10e4107f9p-151};

/* Relative: 2^-41 from r, the polynomial, and twice both for tan. */
static const double TRIGONOMETRIC_ERROR = 0x1p-39;

typedef enum { SINE, COSINE, TANGENT } trigonometric;

SBI_INLINE vf64 sine_or_cosine(bool cosine, vf64 x, vf64 high, vf64 low)
{
    vf64 z = cosine ? add(mul_add(x, high, 0.5), INTEGER_SHIFT_F64)
                    : mul_add(x, high, INTEGER_SHIFT_F64);
    vf64 k = cosine ? sub(sub(z, INTEGER_SHIFT_F64), 0.5) : sub(z, INTEGER_SHIFT_F64);
    vf64 r = mul_add(x, low, mul_sub(x, high, k));
    vf64 sign = float_of_bits(shift_left(bits_of(z), 63));
    return mul(bit_xor(r, sign), POLYNOMIAL_F64(mul(r, r), SINPI));
}

SBI_INLINE vf64 trigonometric_lanes(trigonometric f, vf64 x, vf64 high, vf64 low)
{
    if (f == TANGENT)
        return divide(sine_or_cosine(false, x, high, low), sine_or_cosine(true, x, high, low));
    return sine_or_cosine(f == COSINE, x, high, low);
}

/* For |x| <= 2^33. Infinities give NaN. */
SBI_INLINE vf64 trigonometric_of_ordinary(trigonometric f, vf32 x)
{
    return trigonometric_lanes(f, widen(x), splat(INVERSE_PI_HIGH[0]), splat(INVERSE_PI_LOW[0]));
}

/* For any x. Infinities give NaN. */
SBI_INLINE vf64 trigonometric_of_huge(trigonometric f, vf32 x)
{
    vu64 run = join_words(UINT32_C(0), shift_right(bits_of(absolute(x)), 26));
    return trigonometric_lanes(f, widen(x), gather(INVERSE_PI_HIGH, run),
                               gather(INVERSE_PI_LOW, run));
}

/* Whether some lane is finite and beyond the limit. */
SBI_INLINE bool any_finite_beyond(vf32 x, float limit)
{
    return any(both(gt(absolute(x), limit), lt(absolute(x), INFINITY)));
}

#endif
