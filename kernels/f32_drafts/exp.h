/* Drafts of exp, exp2, exp10 and sigmoid.
 *
 * As in kernels/f32/exp_pairs.h, x = k ln(2) / 8 + r and exp(x) = s (1 + r_high + q), where s is a
 * float near 2^(k/8). Here an open lane costs less, so the polynomial is shorter and the error
 * bound a constant: the fit errs by 2^-33, and four roundings by up to 2^-34 each.
 *
 * There is no test of the range. The ends of each clamp are inputs whose results lie so near a
 * boundary that they are left open, and so is all beyond them. Between them s and the low parts are
 * normal floats. */
#ifndef SBI_KERNELS_F32_DRAFTS_EXP_H
#define SBI_KERNELS_F32_DRAFTS_EXP_H

#include "kernels/f32/exp_pairs.h"
#include "kernels/f32_drafts/pairs.h"

/* For j = k mod 8, 2^(j/8) = T exp(c). Each T is moved by up to 2^-12, so that j and j + 4 share
 * one c. Its bits are stored less j 2^20, so that adding k 2^20 to them gives s. */
static const float EXP_DRAFT_POWERS[] = {0x1.fffd94p-1F, 0x1.f7219cp-1F, 0x1.f061d6p-1F,
                                         0x1.ec0698p-1F, 0x1.ea083p-1F,  0x1.eac052p-1F,
                                         0x1.ee761ep-1F, 0x1.f58e2ap-1F};
static const float EXP_DRAFT_CORRECTIONS[] = {0x1.3600b8p-16F,  0x1.22af6ep-13F, 0x1.79dfacp-13F,
                                              -0x1.b805c4p-14F, 0x1.3600b8p-16F, 0x1.22af6ep-13F,
                                              0x1.79dfacp-13F,  -0x1.b805c4p-14F};

/* (e^r - 1 - r) / r^2 */
static const float EXP_DRAFT[] = {0x1p-1F, 0x1.555c8cp-3F, 0x1.555dbep-5F};
static const float LN10_FLOATS[] = {0x1.26bb1cp1F, -0x1.12aabap-25F};

static const float EXP_DRAFT_BOUND = 0x1.8p-32F;

/* Returns s and stores c, for k in the low bits of z. */
SBI_INLINE vf32 power_of_eighths(vf32 z, vf32 *c)
{
    *c = look_up_4_twice(EXP_DRAFT_CORRECTIONS, bits_of(z));
    vu32 lowered = bits_of(look_up_8(EXP_DRAFT_POWERS, bits_of(z)));
    return float_of_bits(add(lowered, shift_left(bits_of(z), 20)));
}

/* For the argument sign * x. Returns s. */
SBI_INLINE vf32 reduce_by_eighths(vf32 x, float sign, vf32 *r_high, vf32 *r_low)
{
    vf32 c;
    vf32 z = mul_add(x, sign * EXP_PAIR_STEP[0], INTEGER_SHIFT_F32);
    vf32 k = sub(z, INTEGER_SHIFT_F32);
    vf32 s = power_of_eighths(z, &c);
    *r_low = neg_mul_add(k, EXP_PAIR_STEP[2], c);
    *r_high = sign > 0 ? neg_mul_add(k, EXP_PAIR_STEP[1], x) : mul_sub(k, -EXP_PAIR_STEP[1], x);
    return s;
}

/* q + bias. The bias costs nothing: it joins r^2, whose factor is near 1/2. */
SBI_INLINE vf32 exp_tail(vf32 r_high, vf32 r_low, float bias)
{
    vf32 r = add(r_high, r_low);
    vf32 square = bias == 0 ? mul(r, r) : mul_add(r, r, 2 * bias);
    return mul_add(square, POLYNOMIAL_F32(r, EXP_DRAFT), r_low);
}

/* The bias makes the pair the upper end of Ziv's test. */
SBI_INLINE vf32 round_exp_pair(vf32 s, vf32 r_high, vf32 r_low, float error, m32 *decided)
{
    vf32 low;
    vf32 q = exp_tail(r_high, r_low, error);
    vf32 high = mul_add_as_pair(s, r_high, s, &low);
    low = mul_add(s, q, low);
    vf32 above = add(high, low);
    *decided = eq(above, add(high, neg_mul_add(s, 2 * error, low)));
    return above;
}

SBI_INLINE vf32 exp_draft(vf32 x, m32 *decided)
{
    vf32 r_high, r_low;
    vf32 s = reduce_by_eighths(clamp_f32(x, -0x1.df721ap5F, 0x1.5e9074p6F), 1, &r_high, &r_low);
    return round_exp_pair(s, r_high, r_low, EXP_DRAFT_BOUND, decided);
}

/* r = f ln(2), with f = x - k / 8. */
SBI_INLINE vf32 exp2_draft(vf32 x, m32 *decided)
{
    const float ln2_high = 8 * EXP_PAIR_STEP[1], ln2_low = 8 * EXP_PAIR_STEP[2];
    vf32 c;
    vf32 held = clamp_f32(x, -0x1.5be9c2p6F, 0x1.fa512ap6F);
    vf32 z = add(held, INTEGER_SHIFT_F32 / 8);
    vf32 f = sub(held, sub(z, INTEGER_SHIFT_F32 / 8)); /* exact */
    vf32 s = power_of_eighths(z, &c);
    vf32 r_high = mul(f, ln2_high);
    vf32 r_low = add(mul_sub(f, ln2_high, r_high), mul_add(f, ln2_low, c));
    return round_exp_pair(s, r_high, r_low, EXP_DRAFT_BOUND, decided);
}

/* x ln(10) is a pair, whose low part joins that of r at the cost of two more roundings. */
SBI_INLINE vf32 exp10_draft(vf32 x, m32 *decided)
{
    vf32 r_high, r_low;
    vf32 held = clamp_f32(x, -0x1.9f64bcp4F, 0x1.3016cp5F);
    vf32 t = mul(held, LN10_FLOATS[0]);
    vf32 s = reduce_by_eighths(t, 1, &r_high, &r_low);
    r_low = add(mul_sub(held, LN10_FLOATS[0], t), mul_add(held, LN10_FLOATS[1], r_low));
    return round_exp_pair(s, r_high, r_low, 0x1.cp-32F, decided);
}

/* D = 1 + e^-x is a pair, and y = 1 / D is corrected by its residual. Only the clamp's lower end is
 * open: from 20 up the result is 1. */
SBI_INLINE vf32 sigmoid_draft(vf32 x, m32 *decided)
{
    vf32 r_high, r_low, base_low, d_low;
    vf32 s = reduce_by_eighths(clamp_f32(x, -0x1.3ffcdcp6F, 20), -1, &r_high, &r_low);
    vf32 q = exp_tail(r_high, r_low, 0);
    vf32 base = sum_as_pair(greater(s, 1.0F), lesser(s, 1.0F), &base_low);
    vf32 d = mul_add_as_pair(s, r_high, base, &d_low);
    vf32 y = divide(1.0F, mul_add(s, q, d));

    d_low = mul_add(s, q, add(d_low, base_low));
    vf32 residual = neg_mul_add(y, d_low, neg_mul_add(y, d, 1.0F));
    vf32 above = mul_add(y, add(residual, EXP_DRAFT_BOUND), y);
    *decided = eq(above, mul_add(y, sub(residual, EXP_DRAFT_BOUND), y));
    return above;
}

#endif
