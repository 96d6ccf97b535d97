/* A first try at exp(d) for d <= 0, the terms of softmax. In f32 lanes alone, it is quicker than
 * exp_f32.
 *
 * d = k ln(2) / 8 + r, and 2^((k mod 8) / 8) = T exp(c), with T a float from a table. With c and
 * the low part of the step moved into r, exp(d) = 2^(k div 8) T (1 + r + r^2 p(r)). T + T r is kept
 * in two floats, so what rounds is proportional to r^2, at most 2^-9. A lane is settled if both
 * ends of its error interval round alike; a few in a thousand are not.
 *
 * The bound is not derived but tried: tests/rows/prove_terms.c compares every d with sb_exp_f32.
 * Hardest input: -0x1.1c01a2p-4. The arrays come from tools/coefficients/rows.py.
 */
#ifndef SBI_KERNELS_F32_EXP_NEGATIVE_H
#define SBI_KERNELS_F32_EXP_NEGATIVE_H

#include "kernels/common.h"
#include "src/lanes/lookup.h"

/* 8 / ln(2), then ln(2) / 8 in two parts. */
static const float TERM_STEP[] = {0x1.715476p3F, 0x1.62e43p-4F, -0x1.05c61p-32F};
static const float TERM_POWERS[] = {0x1p0F,        0x1.172b84p0F, 0x1.306fep0F,  0x1.4bfdaep0F,
                                    0x1.6a09e6p0F, 0x1.8ace54p0F, 0x1.ae89fap0F, 0x1.d5818ep0F};
static const float TERM_CORRECTIONS[] = {0x0p0F,           -0x1.9c0c22p-27F, 0x1.125002p-25F,
                                         -0x1.0a3552p-25F, 0x1.26055cp-26F,  0x1.67a1cap-28F,
                                         -0x1.f9c306p-27F, -0x1.a5217cp-28F};
static const float TERM_POLYNOMIAL[] = {0x1p-1F, 0x1.555556p-3F, 0x1.555ad2p-5F, 0x1.11121cp-7F};

static const float TERM_ERROR_OF_R2 = 0x1.2p-22F;
static const float TERM_LEAST_ERROR = 0x1p-40F;
static const float TERM_IS_NORMAL = -87;

/* Lanes that are not settled hold anything, and below TERM_IS_NORMAL both results are arbitrary. */
SBI_INLINE vf32 try_term(vf32 d, m32 *settled)
{
    vf32 z = mul_add(d, TERM_STEP[0], INTEGER_SHIFT_F32);
    vf32 k = sub(z, INTEGER_SHIFT_F32);
    vf32 t = look_up_8(TERM_POWERS, bits_of(z));
    vf32 r_high = neg_mul_add(k, TERM_STEP[1], d); /* exact */
    vf32 r_low = neg_mul_add(k, TERM_STEP[2], look_up_8(TERM_CORRECTIONS, bits_of(z)));
    vf32 r = add(r_high, r_low);
    vf32 r2 = mul(r, r);
    vf32 q = mul_add(r2, POLYNOMIAL_F32(r, TERM_POLYNOMIAL), r_low);

    vf32 high = mul_add(t, r_high, t);
    vf32 low = mul_add(t, q, mul_add(t, r_high, sub(t, high)));
    vf32 error = mul_add(r2, TERM_ERROR_OF_R2, TERM_LEAST_ERROR);
    vf32 y = add(high, add(low, error));
    *settled = eq(y, add(high, sub(low, error)));
    return float_of_bits(add(bits_of(y), shift_left(shift_right(bits_of(z), 3), 23)));
}

#endif
