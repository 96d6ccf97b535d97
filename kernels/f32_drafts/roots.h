/* Drafts of rsqrt and cbrt.
 *
 * A float's bits are nearly its logarithm, so a constant plus 1/n of them is x^(1/n) within a few
 * per cent. Each draft improves such a guess, and ends with a correction by a residual that is all
 * but exact. */
#ifndef SBI_KERNELS_F32_DRAFTS_ROOTS_H
#define SBI_KERNELS_F32_DRAFTS_ROOTS_H

#include "kernels/f32_drafts/pairs.h"

/* h^(-1/3) */
static const float CBRT_DRAFT[] = {0x1.e7537cp0F, -0x1.e7e914p0F, 0x1.73bc8ep0F, -0x1.ce0a88p-2F};

/* From a guess s at the root, Heron's step gives 2s / (s^2 + x), within 2^-10.6 of the result. Cut
 * to 11 bits, that has an exact square, even a subnormal one. With e = 1 - x y^2, the result is
 * then y + y e (1/2 + 3e/8 + 5e^2/16 + ...), where three roundings move the bracket by about u.
 *
 * The two ends of Ziv's test part as e grows, so a bad guess leaves its lane open, and the range
 * needs no test. Where s^2 + x overflows, y is 0; a tiny term keeps the ends apart there too. */
SBI_INLINE vf32 rsqrt_draft(vf32 x, m32 *decided)
{
    const float error = 0x1p-24F;
    const uint32_t to_root = 0x1fbb4f2e, doubling = 1 << 23;
    const uint32_t centring = 0x1800; /* the step and the cut both fall short */
    vu32 half_bits = shift_right(bits_of(x), 1);
    vf32 s = float_of_bits(add(half_bits, to_root));
    vf32 twice_s = float_of_bits(add(half_bits, to_root + doubling + centring));
    vu32 heron = bits_of(divide(twice_s, mul_add(s, s, x)));
    vf32 y = float_of_bits(bit_and(heron, UINT32_C(0xffffe000)));

    vf32 e = neg_mul_add(x, mul(y, y), 1.0F);
    vf32 ye = mul_add(y, e, 0x1p-120F);
    vf32 one_end = mul_add(ye, mul_add(e, 3.0F / 8, 0.5F - error), y);
    vf32 greatest_bracket = mul_add(e, mul_add(e, 1.0F / 3, 3.0F / 8), 0.5F + error);
    *decided = eq(one_end, mul_add(ye, greatest_bracket, y));
    return one_end;
}

/* For a guess g at |x|^(-1/3), h = |x| g^3 lies in a short interval, where a polynomial gives
 * h^(-1/3); g times that is within 2^-19. With its square w, y = x w is the root, and Newton's step
 * is (x - y^3) w / 3. What that neglects is below 2^-19 of it. */
SBI_INLINE vf32 cbrt_draft(vf32 x, m32 *decided)
{
    vf32 a = absolute(x);
    vf32 shifted = mul_add(signed_to_f32(bits_of(a)), -1.0F / (3 << 8), 0x1p23F + 0x549000);
    vf32 g = float_of_bits(shift_left(bits_of(shifted), 8));
    g = mul(g, POLYNOMIAL_F32(mul(mul(a, g), mul(g, g)), CBRT_DRAFT));
    vf32 w = mul(g, g);
    vf32 y = mul(x, w);
    vf32 y2 = mul(y, y);
    vf32 residual = neg_mul_add(mul_sub(y, y, y2), y, neg_mul_add(y2, y, x));
    vf32 step = mul(w, residual);
    vf32 one_end = mul_add(step, 1.0F / 3 - 0x1p-19F, y);
    *decided = both(eq(one_end, mul_add(step, 1.0F / 3 + 0x1p-19F, y)), ge(a, 0x1p-60F));
    return one_end;
}

#endif
