/* A first try at exp and exp2 in f32 lanes alone, a quarter quicker than f64 lanes.
 *
 * x = k ln(2) / 8 + r, and 2^((k mod 8) / 8) = T exp(c), with T a float from a table. With c and
 * the low part of the step moved into r, exp(x) = 2^(k div 8) T (1 + r + r^2 p(r)). T + T r is kept
 * in two floats, so what rounds is proportional to r^2, at most 2^-9. A lane is decided if both
 * ends of its error interval round alike; a few in a thousand are not.
 *
 * The bound is not derived but tried, on all inputs. A SIMD target redoes a whole vector if one
 * lane is open, so the trial is that of the scalar target, which takes each input alone. */
#ifndef SBI_KERNELS_F32_EXP_PAIRS_H
#define SBI_KERNELS_F32_EXP_PAIRS_H

#include "kernels/common.h"
#include "src/base/lanes/lookup.h"

/* 8 / ln(2), then ln(2) / 8 in two parts. */
static const float EXP_PAIR_STEP[] = {0x1.715476p3F, 0x1.62e43p-4F, -0x1.05c61p-32F};
static const float EXP_PAIR_POWERS[] = {0x1p0F,        0x1.172b84p0F, 0x1.306fep0F,  0x1.4bfdaep0F,
                                        0x1.6a09e6p0F, 0x1.8ace54p0F, 0x1.ae89fap0F, 0x1.d5818ep0F};
static const float EXP_PAIR_CORRECTIONS[] = {0x0p0F,           -0x1.9c0c22p-27F, 0x1.125002p-25F,
                                             -0x1.0a3552p-25F, 0x1.26055cp-26F,  0x1.67a1cap-28F,
                                             -0x1.f9c306p-27F, -0x1.a5217cp-28F};
static const float EXP_PAIR[] = {0x1p-1F, 0x1.555556p-3F, 0x1.555ad2p-5F, 0x1.11121cp-7F};

/* 2^(k / 8) exp(r_high + r_low - c), with k in the low bits of z. Open lanes hold anything. */
SBI_INLINE vf32 try_exp_of_parts(vf32 z, vf32 r_high, vf32 r_low, m32 *decided)
{
    vf32 t = look_up_8(EXP_PAIR_POWERS, bits_of(z));
    vf32 r = add(r_high, r_low);
    vf32 r2 = mul(r, r);
    vf32 q = mul_add(r2, POLYNOMIAL_F32(r, EXP_PAIR), r_low);

    vf32 high = mul_add(t, r_high, t);
    vf32 low = mul_add(t, q, mul_add(t, r_high, sub(t, high)));
    vf32 error = mul_add(r2, 0x1.2p-22F, 0x1p-40F);
    vf32 y = add(high, add(low, error));
    *decided = eq(y, add(high, sub(low, error)));
    return float_of_bits(add(bits_of(y), shift_left(shift_right(bits_of(z), 3), 23)));
}

/* Where the result is not normal, it and *decided are arbitrary. */
SBI_INLINE vf32 try_exp(vf32 x, m32 *decided)
{
    vf32 z = mul_add(x, EXP_PAIR_STEP[0], INTEGER_SHIFT_F32);
    vf32 k = sub(z, INTEGER_SHIFT_F32);
    vf32 r_high = neg_mul_add(k, EXP_PAIR_STEP[1], x); /* exact */
    vf32 r_low = neg_mul_add(k, EXP_PAIR_STEP[2], look_up_8(EXP_PAIR_CORRECTIONS, bits_of(z)));
    return try_exp_of_parts(z, r_high, r_low, decided);
}

SBI_INLINE vf32 try_exp2(vf32 x, m32 *decided)
{
    const float ln2_high = 8 * EXP_PAIR_STEP[1], ln2_low = 8 * EXP_PAIR_STEP[2];
    vf32 z = add(x, INTEGER_SHIFT_F32 / 8);
    vf32 f = sub(x, sub(z, INTEGER_SHIFT_F32 / 8)); /* exact */
    vf32 r_high = mul(f, ln2_high);
    vf32 r_low = add(mul_sub(f, ln2_high, r_high),
                     mul_add(f, ln2_low, look_up_8(EXP_PAIR_CORRECTIONS, bits_of(z))));
    return try_exp_of_parts(z, r_high, r_low, decided);
}

#endif
