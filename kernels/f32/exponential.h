/* 2^t in f64 lanes, under the exponentials, the hyperbolic functions and the activations.
 *
 * t = x * scale = k + r, with k an integer and |r| <= 1/2, so 2^t = 2^k * 2^r. The product is not
 * rounded before k is taken off, so r carries only the scale's own error: below 2^-45 for
 * |t| < 256. There is no table: only AVX-512 can look up a double in less time than that saves.
 * The arrays here and in the other kernels come from tools/coefficients/f32.py.
 */
#ifndef SBI_KERNELS_F32_EXPONENTIAL_H
#define SBI_KERNELS_F32_EXPONENTIAL_H

#include "kernels/f32/rounding.h"

static const double LOG2_E = 0x1.71547652b82fep0;

/* 2^r, within 2^-40.2. */
static const double EXP2[] = {0x1.ffffffffff7a3p-1,  0x1.62e42fef86162p-1,  0x1.ebfbdff931a6p-3,
                              0x1.c6b08dd46c9d3p-5,  0x1.3b2ab5c51e704p-7,  0x1.5d87483918164p-10,
                              0x1.430accb6cb7bdp-13, 0x1.00dad1d06e1edp-16, 0x1.61afb91759f07p-20};

/* (2^r - 1) / r, within 2^-37.7. */
static const double EXP2M1[] = {0x1.62e42fef9cdf8p-1,  0x1.ebfbdff85f441p-3,  0x1.c6b08da69cb8ep-5,
                                0x1.3b2ab6a0e8ec5p-7,  0x1.5d87762ddbb53p-10, 0x1.43099b40e23e9p-13,
                                0x1.00c080fcdf30dp-16, 0x1.62c01e7fe770bp-20};

/* tanh(r ln 2 / 2) / r as a ratio in r^2, within 2^-43.8. */
static const double EXP2_RATIO_TOP[] = {0x1.3b97a462d1ff4p11, 0x1.cdf85a2499cfbp4};
static const double EXP2_RATIO_BOTTOM[] = {0x1.c74db39240a5cp12, 0x1.76fac1977a648p8, 0x1p0};

/* Relative error bounds, roundings included. */
static const double EXP2_ERROR = 0x1p-40;
static const double EXP2M1_ERROR = 0x1p-37;
static const double EXP2_RATIO_ERROR = 0x1p-42;

/* Returns r, and sets *power to 2^k. */
SBI_INLINE vf64 split_exponent(vf64 x, double scale, vf64 *power)
{
    const double shift = INTEGER_SHIFT_F64 + 1023; /* leaves the biased exponent in the low bits */
    vf64 z = mul_add(x, scale, shift);
    *power = float_of_bits(shift_left(bits_of(z), 52));
    return mul_sub(x, scale, sub(z, shift));
}

/* 2^(x * scale), for |x * scale| < 1000. A NaN gives an arbitrary value. */
SBI_INLINE vf64 exp2_lanes(vf64 x, double scale)
{
    vf64 z = mul_add(x, scale, INTEGER_SHIFT_F64);
    vf64 r = mul_sub(x, scale, sub(z, INTEGER_SHIFT_F64));
    return float_of_bits(add(bits_of(POLYNOMIAL_F64(r, EXP2)), shift_left(bits_of(z), 52)));
}

/* e^x - 1 = 2^k (2^r - 1) - (1 - 2^k), in the order that keeps the sign of a zero. */
SBI_INLINE vf64 expm1_lanes(vf64 x)
{
    vf64 power;
    vf64 r = split_exponent(x, LOG2_E, &power);
    return mul_sub(power, mul(r, POLYNOMIAL_F64(r, EXP2M1)), sub(1.0, power));
}

/* 2^(x * scale) = *power * top / *bottom, where top is returned. It takes half the operations of
 * the polynomial, for callers that must divide anyway. With tanh(r ln 2 / 2) = r odd / even,
 * 2^r = (even + r odd) / (even - r odd). */
SBI_INLINE vf64 exp2_as_ratio(vf64 x, double scale, vf64 *power, vf64 *bottom)
{
    vf64 r = split_exponent(x, scale, power);
    vf64 r2 = mul(r, r);
    vf64 odd = POLYNOMIAL_F64(r2, EXP2_RATIO_TOP);
    vf64 even = POLYNOMIAL_F64(r2, EXP2_RATIO_BOTTOM);
    *bottom = neg_mul_add(r, odd, even);
    return mul_add(r, odd, even);
}

/* 2^(x * scale), correctly rounded, for a scale of at least 1. */
SBI_INLINE vf32 rounded_exp2(vf32 x, double scale, double (*precise)(double))
{
    if (SBI_LIKELY(all_within(x, (float)(125.9 / scale)))) /* the result is normal */
        return round_normal(exp2_lanes(widen(x), scale), EXP2_ERROR, x, precise);

    vf32 held = clamp_f32(x, (float)(-160 / scale), (float)(160 / scale));
    vf32 y = round_any(exp2_lanes(widen(held), scale), EXP2_ERROR, held, precise);
    return choose(is_nan(x), nan_f32(), y);
}

#endif
