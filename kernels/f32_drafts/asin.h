/* Drafts of asin and acos, folded as in kernels/f32/asin.h.
 *
 * With z = s^2 <= 1/4, asin(s) = s + s^3 / 6 + s^3 z P(z). The first two terms are kept as a pair.
 * The third is at most s z / 45, and errs by some 4 u of itself. Beyond 1/2, s is a rounded root,
 * and what it lacks is added times the slope of asin, which is within 0.008 of 1 + 0.6 z. */
#ifndef SBI_KERNELS_F32_DRAFTS_ASIN_H
#define SBI_KERNELS_F32_DRAFTS_ASIN_H

#include "kernels/f32_drafts/pairs.h"

static const float SIXTH_FLOATS[] = {0x1.555556p-3F, -0x1.555556p-28F};
static const float HALF_PI_FLOATS[] = {0x1.921fb6p0F, -0x1.777a5cp-25F};

/* (asin(s) - s - s^3 / 6) / s^5 in s^2 */
static const float ASIN_DRAFT[] = {0x1.333332p-4F, 0x1.6db892p-5F, 0x1.f12b1p-6F,
                                   0x1.788f06p-6F, 0x1.a7f896p-7F, 0x1.c58466p-6F};

/* quarters * pi / 2 + factor * f, where f is asin(a) in the `middle` lanes, and acos(a) / 2 in the
 * others. If a > 1 it is NaN, and so open. */
SBI_INLINE vf32 folded_asin_draft(vf32 a, m32 middle, vf32 quarters, vf32 factor, m32 *decided)
{
    vf32 z = lesser(mul(a, a), neg_mul_add(a, 0.5F, 0.5F));
    vf32 s = square_root(z); /* in the middle, that is a itself */
    vf32 excess = neg_mul_add(s, s, z);
    vf32 cube = mul(s, z);
    vf32 cube_low = neg_mul_add(s, excess, mul_sub(s, z, cube));

    vf32 low, rest;
    vf32 high = mul_add_as_pair(cube, splat(SIXTH_FLOATS[0]), s, &low);
    low = mul_add(cube_low, SIXTH_FLOATS[0], low);
    low = mul_add(drop(middle, divide(excess, s)), mul_add(z, 0.3F, 0.5F), low);
    low = mul_add(cube, mul_add(z, POLYNOMIAL_F32(z, ASIN_DRAFT), SIXTH_FLOATS[1]), low);

    high = mul_add_as_pair(factor, high, mul(quarters, HALF_PI_FLOATS[0]), &rest);
    low = mul_add(factor, low, mul_add(quarters, HALF_PI_FLOATS[1], rest));
    return round_pair(high, low, mul(mul_add(cube, 0x1p-27F, 0x1p-44F), factor), decided);
}

SBI_INLINE vf32 asin_draft(vf32 x, m32 *decided)
{
    vf32 a = absolute(x);
    m32 middle = le(a, 0.5F);
    vf32 y = folded_asin_draft(a, middle, drop(middle, 1.0F), choose(middle, 1.0F, -2.0F), decided);
    return bit_or(y, sign_f32(x));
}

SBI_INLINE vf32 acos_draft(vf32 x, m32 *decided)
{
    vf32 a = absolute(x);
    m32 middle = le(a, 0.5F);
    vf32 factor = bit_xor(choose(middle, -1.0F, 2.0F), sign_f32(x));
    vf32 quarters = sub(1.0F, drop(middle, bit_or(sign_f32(x), 1.0F)));
    return folded_asin_draft(a, middle, quarters, factor, decided);
}

#endif
