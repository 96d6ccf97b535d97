/* Drafts of the logarithms and the inverse hyperbolic functions.
 *
 * x = 2^k m with m in [23/32, 23/16). For each eighth of that range a table has a number v near
 * 1 / m, of so few bits that r = m v - 1 is exact, and |r| < 0.071. Then
 *
 *     log(x) = (k ln 2 - log v) + r + r^2 P(r).
 *
 * The high parts of ln 2 and log v are multiples of 2^-17, so the bracket is exact in them, and its
 * sum with r is kept as a pair. The error is about 2 u r^2, from P and from rounding the last term,
 * and 2^-35 from rounding the low parts where k is large. */
#ifndef SBI_KERNELS_F32_DRAFTS_LOG_H
#define SBI_KERNELS_F32_DRAFTS_LOG_H

#include "kernels/f32_drafts/pairs.h"
#include "src/base/lanes/lookup.h"

/* v, then -log v and ln 2 in two parts. */
static const float LOG_DRAFT_INVERSES[] = {0x1.5p0F, 0x1.4p0F,  0x1.2p0F,  0x1.1p0F,
                                           0x1p0F,   0x1.cp-1F, 0x1.ap-1F, 0x1.7p-1F};
static const float LOG_DRAFT_HIGH[] = {-0x1.1676p-2F, -0x1.c9p-3F,  -0x1.e27p-4F, -0x1.f0ap-5F,
                                       0x0p0F,        0x1.1178p-3F, 0x1.a94p-3F,  0x1.522ap-2F};
static const float LOG_DRAFT_LOW[] = {0x1.aa2a2cp-21F,  0x1.070cacp-20F, -0x1.db8abcp-22F,
                                      -0x1.86008cp-20F, 0x0p0F,          0x1.d044fcp-20F,
                                      -0x1.2c3752p-19F, 0x1.c0e714p-19F};
static const float LOG_DRAFT_LN2[] = {0x1.62e4p-1F, 0x1.7f7d1cp-20F};

/* (log(1 + r) - r) / r^2 */
static const float LOG_DRAFT[] = {-0x1p-1F, 0x1.555514p-2F, -0x1.fffcc8p-3F, 0x1.9b5042p-3F,
                                  -0x1.59deaap-3F};

static const float LOG2_E_FLOATS[] = {0x1.715476p0F, 0x1.4ae0cp-26F};
static const float LOG10_E_FLOATS[] = {0x1.bcb7b2p-2F, -0x1.5b235ep-27F};

/* log(x) for a positive, normal x below 2^126. Also stores r, and v / 2^k. */
SBI_INLINE vf32 log_as_pair(vf32 x, vf32 *low, vf32 *r, vf32 *inverse)
{
    vu32 position = sub(bits_of(x), sbi_bits_of_f32(23.0F / 32));
    vu32 row = shift_right(position, 20);
    vu32 exponent = bit_and(position, UINT32_C(0xff800000));
    vf32 k = signed_to_f32(exponent); /* times 2^23 */
    *inverse = float_of_bits(sub(bits_of(look_up_8(LOG_DRAFT_INVERSES, row)), exponent));
    *r = mul_sub(x, *inverse, 1.0F);

    vf32 rest;
    vf32 base = mul_add(k, LOG_DRAFT_LN2[0] * 0x1p-23F, look_up_8(LOG_DRAFT_HIGH, row));
    vf32 base_low = mul_add(k, LOG_DRAFT_LN2[1] * 0x1p-23F, look_up_8(LOG_DRAFT_LOW, row));
    vf32 high = sum_as_pair(base, *r, &rest);
    *low = mul_add(mul(*r, *r), POLYNOMIAL_F32(*r, LOG_DRAFT), add(rest, base_low));
    return high;
}

SBI_INLINE vf32 log_draft(vf32 x, m32 *decided)
{
    vf32 low, r, inverse;
    vf32 high = log_as_pair(x, &low, &r, &inverse);
    vf32 y = round_pair(high, low, mul_add(mul(r, r), 0x1p-23F, 0x1p-35F), decided);
    *decided = both(*decided, is_between(x, FLT_MIN, 0x1p125F));
    return y;
}

/* The product adds two roundings of the low part. */
SBI_INLINE vf32 scaled_log_draft(vf32 x, const float scale[2], m32 *decided)
{
    vf32 low, r, inverse;
    vf32 high = log_as_pair(x, &low, &r, &inverse);
    vf32 product = mul(high, scale[0]);
    low = mul_add(low, scale[0], mul_add(high, scale[1], mul_sub(high, scale[0], product)));
    vf32 error = mul_add(mul(r, r), scale[0] * 0x1.4p-23F, scale[0] * 0x1p-35F);
    vf32 y = round_pair(product, low, error, decided);
    *decided = both(*decided, is_between(x, FLT_MIN, 0x1p125F));
    return y;
}

SBI_INLINE vf32 log2_draft(vf32 x, m32 *decided)
{
    return scaled_log_draft(x, LOG2_E_FLOATS, decided);
}

SBI_INLINE vf32 log10_draft(vf32 x, m32 *decided)
{
    return scaled_log_draft(x, LOG10_E_FLOATS, decided);
}

/* log(x + x_low), for x up to 2^24 and an x_low of a few ULP. That adds x_low / x, where 1 / x is
 * (1 - r) v / 2^k within r^2 of itself. */
SBI_INLINE vf32 log_of_pair_draft(vf32 x, vf32 x_low, m32 *decided)
{
    vf32 low, r, inverse;
    vf32 high = log_as_pair(x, &low, &r, &inverse);
    low = mul_add(x_low, neg_mul_add(r, inverse, inverse), low);
    return round_pair(high, low, mul_add(mul(r, r), 0x1p-22F, 0x1p-39F), decided);
}

SBI_INLINE vf32 log1p_draft(vf32 x, m32 *decided)
{
    vf32 sum = add(x, 1.0F);
    vf32 y = log_of_pair_draft(sum, sub(x, sub(sum, 1.0F)), decided);
    *decided = both(*decided, is_between(sum, 0x1p-24F, 0x1p23F));
    return y;
}

/* Below this, 1 is a multiple of the ULP of x^2. */
static const float SQUARE_HOLDS_ONE = 4000;

/* The root of a pair, as a pair. */
SBI_INLINE vf32 root_as_pair(vf32 square, vf32 square_low, vf32 *low)
{
    vf32 root = square_root(square);
    *low = divide(add(neg_mul_add(root, root, square), square_low), add(root, root));
    return root;
}

/* asinh(a) = log(a + sqrt(a^2 + 1)) */
SBI_INLINE vf32 asinh_draft(vf32 x, m32 *decided)
{
    vf32 square_low, root_low, rest;
    vf32 a = absolute(x);
    vf32 square = mul_add_as_pair(a, a, splat(1.0F), &square_low);
    vf32 sum = sum_as_pair(root_as_pair(square, square_low, &root_low), a, &rest);
    vf32 y = log_of_pair_draft(sum, add(rest, root_low), decided);
    *decided = both(*decided, lt(a, SQUARE_HOLDS_ONE));
    return bit_or(y, sign_f32(x));
}

/* acosh(x) = log(x + sqrt(x^2 - 1)). Near 1 the root would have too large a low part. */
SBI_INLINE vf32 acosh_draft(vf32 x, m32 *decided)
{
    vf32 root_low, rest;
    vf32 x2 = mul(x, x);
    vf32 sum = sum_as_pair(x, root_as_pair(sub(x2, 1.0F), mul_sub(x, x, x2), &root_low), &rest);
    vf32 y = log_of_pair_draft(sum, add(rest, root_low), decided);
    *decided = both(*decided, is_between(x, 1.01F, SQUARE_HOLDS_ONE));
    return y;
}

/* atanh(a) = log(q) / 2, with q = (1 + a) / (1 - a) as a pair. */
SBI_INLINE vf32 atanh_draft(vf32 x, m32 *decided)
{
    vf32 a = absolute(x);
    vf32 bottom = sub(1.0F, a);
    vf32 bottom_low = sub(sub(1.0F, bottom), a);
    vf32 top_low;
    vf32 top = sum_as_pair(splat(1.0F), a, &top_low);
    vf32 q = divide(top, bottom);
    vf32 q_low =
        divide(neg_mul_add(q, bottom_low, add(neg_mul_add(q, bottom, top), top_low)), bottom);
    vf32 y = log_of_pair_draft(q, q_low, decided);
    *decided = both(*decided, lt(a, 1.0F));
    return mul(y, bit_or(sign_f32(x), 0.5F));
}

#endif
