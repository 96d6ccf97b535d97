/* Uniform and normal f64 values from 64-bit random words, by the method of real_f32.h. */
#ifndef SBI_KERNELS_RANDOM_REAL_F64_H
#define SBI_KERNELS_RANDOM_REAL_F64_H

#include "kernels/common.h"
#include "kernels/f64/log.h"

/* sin(t) / t and cos(t), in t^2. Every factorial here is exact as a double. */
static const double TAYLOR_SINE[] = {1,
                                     -1.0 / 6,
                                     1.0 / 120,
                                     -1.0 / 5040,
                                     1.0 / 362880,
                                     -1.0 / 39916800,
                                     1.0 / 6227020800,
                                     -1.0 / 1307674368000,
                                     1.0 / 355687428096000};
static const double TAYLOR_COSINE[] = {1,
                                       -1.0 / 2,
                                       1.0 / 24,
                                       -1.0 / 720,
                                       1.0 / 40320,
                                       -1.0 / 3628800,
                                       1.0 / 479001600,
                                       -1.0 / 87178291200,
                                       1.0 / 20922789888000};

static const double QUARTER_PI = 0x1.921fb54442d18p-1;

/* A signed integer, rounded once. Each half becomes the last bits of a large double, exactly. */
SBI_INLINE vf64 long_to_f64(vu64 word)
{
    const double high_base = 0x1p84 + 0x1p63;
    vf64 high = bit_xor(float_of_bits(shift_right(word, 32)), high_base);
    vf64 low = bit_or(float_of_bits(bit_and(word, UINT32_MAX)), 0x1p52);
    return add(sub(high, high_base + 0x1p52), low);
}

/* A multiple of 2^-53 in [0, 1). */
SBI_INLINE vf64 unit_f64(vu64 word)
{
    return mul(long_to_f64(shift_right(word, 11)), 0x1p-53);
}

/* -log u for a u in [2^-64, 1): exponentially distributed. Ignores the word's last bit. */
SBI_INLINE vf64 exponential_f64(vu64 word)
{
    vf64 u = lesser(mul_add(long_to_f64(shift_right(word, 1)), 0x1p-63, 0x1p-64), 1 - 0x1p-53);
    return negate(log_f64(u));
}

/* Returns the first of two standard normals, which are below 9.42 in size. */
SBI_INLINE vf64 normal_pair_f64(vu64 a, vu64 b, vf64 *second)
{
    vf64 radius = square_root(mul(exponential_f64(a), 2.0));
    vf64 t = mul(long_to_f64(bit_or(b, 1)), QUARTER_PI * 0x1p-63);
    vf64 t2 = mul(t, t);
    vf64 sine = mul(t, POLYNOMIAL_F64(t2, TAYLOR_SINE));
    vf64 cosine = bit_xor(POLYNOMIAL_F64(t2, TAYLOR_COSINE), float_of_bits(shift_left(b, 63)));
    m64 cosine_first = eq(bit_and(a, 1), 0);
    *second = mul(radius, choose(cosine_first, sine, cosine));
    return mul(radius, choose(cosine_first, cosine, sine));
}

#endif
