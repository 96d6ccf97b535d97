/* Small pieces that kernels of every type use. */
#ifndef SBI_KERNELS_COMMON_H
#define SBI_KERNELS_COMMON_H

#include "src/base/lanes/lanes.h"

/* c[0] + c[1] x + c[2] x^2 + ..., by Horner's rule, for an array c of two or more constants. */
#define POLYNOMIAL_F32(x, c) horner_f32(x, c, SBI_COUNT(c))
#define POLYNOMIAL_F64(x, c) horner_f64(x, c, SBI_COUNT(c))

SBI_INLINE vf32 horner_f32(vf32 x, const float *c, size_t count)
{
    vf32 y = mul_add(x, c[count - 1], c[count - 2]);
#pragma GCC unroll 16
    for (size_t i = count - 2; i > 0; i--)
        y = mul_add(y, x, c[i - 1]);
    return y;
}

/* A leading coefficient of 1 saves a multiplication, and changes no bit. */
SBI_INLINE vf64 horner_f64(vf64 x, const double *c, size_t count)
{
    vf64 y = c[count - 1] == 1 ? add(x, c[count - 2]) : mul_add(x, c[count - 1], c[count - 2]);
#pragma GCC unroll 16
    for (size_t i = count - 2; i > 0; i--)
        y = mul_add(y, x, c[i - 1]);
    return y;
}

/* Adding one of these rounds a small number to an integer, and leaves it in the sum's low bits. */
static const float INTEGER_SHIFT_F32 = 0x1.8p23F;
static const double INTEGER_SHIFT_F64 = 0x1.8p52;

/* Within this distance of 0, e^x is a normal float; so are sigmoid and softplus. */
static const float EXP_IS_NORMAL = 87;

/* A NaN passes through. */
SBI_INLINE vf32 clamp_f32(vf32 x, float low, float high)
{
    return greater(low, lesser(high, x));
}

/* Whether |x| <= limit in every lane; false if one is NaN. */
SBI_INLINE bool all_within(vf32 x, float limit)
{
    return all(le(absolute(x), limit));
}

SBI_INLINE vf32 nan_f32(void)
{
    return float_of_bits(SBI_NAN_F32);
}

/* The sign bit of x, alone. */
SBI_INLINE vf32 sign_f32(vf32 x)
{
    return bit_and(x, -0.0F);
}

/* y where low < x < high. At those ends, the values given; outside them, NaN. */
SBI_INLINE vf32 with_ends(vf32 y, vf32 x, float low, float at_low, float high, float at_high)
{
    m32 inside = both(gt(x, low), lt(x, high));
    if (SBI_LIKELY(all(inside)))
        return y;
    return choose(inside, y, choose(eq(x, low), at_low, choose(eq(x, high), at_high, nan_f32())));
}

#endif
