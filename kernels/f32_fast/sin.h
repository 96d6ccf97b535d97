/* sin and cos, fast.
 *
 * x = k pi + r, with |r| about pi/2 at most, so sin(x) = (-1)^k sin(r); cos(x) takes k from the
 * half-integers. pi is three floats, enough up to 2^17. Larger lanes, and only those, take the
 * value in f64 lanes that the correctly rounded kernels start from.
 */
#ifndef SBI_KERNELS_F32_FAST_SIN_H
#define SBI_KERNELS_F32_FAST_SIN_H

#include "kernels/f32/trigonometric.h"

/* (sin(r) / r - 1) / r^2, in r^2; a little low near pi/2, so that no result exceeds 1. */
static const float SIN_FAST[] = {-0x1.55554cp-3F, 0x1.110ed6p-7F, -0x1.9f6fb2p-13F,
                                 0x1.5d95e6p-19F};

/* All three are positive, so that a zero keeps its sign. */
static const float PI_PARTS[] = {0x1.921fb4p1F, 0x1.4442dp-23F, 0x1.84698ap-47F};

SBI_INLINE vf32 sine_or_cosine_near(bool cosine, vf32 x)
{
    const float inverse_pi = 0x1.45f306p-2F;
    const float shift = INTEGER_SHIFT_F32;
    vf32 z = cosine ? add(mul_add(x, inverse_pi, 0.5F), shift) : mul_add(x, inverse_pi, shift);
    vf32 k = cosine ? sub(sub(z, shift), 0.5F) : sub(z, shift);
    vf32 r =
        neg_mul_add(k, PI_PARTS[2], neg_mul_add(k, PI_PARTS[1], neg_mul_add(k, PI_PARTS[0], x)));
    vf32 r2 = mul(r, r);
    vf32 signed_r = bit_xor(r, float_of_bits(shift_left(bits_of(z), 31)));
    return mul(signed_r, mul_add(r2, POLYNOMIAL_F32(r2, SIN_FAST), 1.0F));
}

SBI_INLINE vf32 sine_or_cosine_fast(trigonometric f, vf32 x)
{
    const float large = 0x1p17F;
    vf32 y = sine_or_cosine_near(f == COSINE, f == COSINE ? absolute(x) : x);
    if (SBI_LIKELY(all_within(x, large)))
        return y;
    if (any_finite_beyond(x, large))
        y = choose(le(absolute(x), large), y, narrow(trigonometric_of_huge(f, x)));
    return one_nan(y);
}

SBI_INLINE vf32 sin_fast_f32(vf32 x)
{
    return sine_or_cosine_fast(SINE, x);
}

SBI_INLINE vf32 cos_fast_f32(vf32 x)
{
    return sine_or_cosine_fast(COSINE, x);
}

#endif
