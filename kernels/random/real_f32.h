/* Uniform and normal f32 values from random words. real_f64.h does the same with longer words.
 *
 * Normals come in pairs, by Box and Muller's method: a point at the radius sqrt(-2 log u), in a
 * uniform direction. The direction is an angle t within pi/4 of the x axis, which two spare bits
 * then reflect into the other three quarters. Such an angle needs no reduction, and five terms of
 * each Taylor series leave less than half an ULP.
 */
#ifndef SBI_KERNELS_RANDOM_REAL_F32_H
#define SBI_KERNELS_RANDOM_REAL_F32_H

#include "kernels/f32/log.h"

/* sin(t) / t and cos(t), in t^2. */
static const float TAYLOR_SINE[] = {1, -1.0F / 6, 1.0F / 120, -1.0F / 5040, 1.0F / 362880};
static const float TAYLOR_COSINE[] = {1, -1.0F / 2, 1.0F / 24, -1.0F / 720, 1.0F / 40320};

static const float QUARTER_PI = 0x1.921fb6p-1F;

/* A multiple of 2^-24 in [0, 1). */
SBI_INLINE vf32 unit_f32(vu32 word)
{
    return mul(signed_to_f32(shift_right(word, 8)), 0x1p-24F);
}

/* In [2^-32, 1), so the radius is neither zero nor above 6.67. Ignores the word's last bit. */
SBI_INLINE vf32 open_unit_f32(vu32 word)
{
    return lesser(mul_add(signed_to_f32(shift_right(word, 1)), 0x1p-31F, 0x1p-32F), 1 - 0x1p-24F);
}

/* Returns the first of two standard normals. */
SBI_INLINE vf32 normal_pair_f32(vu32 a, vu32 b, vf32 *second)
{
    vf32 radius = square_root(mul(log_f32(open_unit_f32(a)), -2.0F));
    vf32 t = mul(signed_to_f32(bit_or(b, 1)), QUARTER_PI * 0x1p-31F);
    vf32 t2 = mul(t, t);
    vf32 sine = mul(t, POLYNOMIAL_F32(t2, TAYLOR_SINE));
    vf32 cosine = bit_xor(POLYNOMIAL_F32(t2, TAYLOR_COSINE), float_of_bits(shift_left(b, 31)));
    m32 cosine_first = eq(bit_and(a, 1), 0);
    *second = mul(radius, choose(cosine_first, sine, cosine));
    return mul(radius, choose(cosine_first, cosine, sine));
}

#endif
