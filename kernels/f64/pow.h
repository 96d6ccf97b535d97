/* pow(x, y) = exp(y log|x|), correctly rounded, with the special values of C's Annex F.
 *
 * By log_core.h, the logarithm errs by at most 2.2 |r|^3 u, and 2^-82 of itself. Times y, that is
 * the exponent's absolute error and the result's relative one. The second part is below 2^-72.4,
 * since the exponent is at most 750, and the exponential adds 1.25 EXP_ERROR. Ties are open, and
 * power.h computes them exactly. */
#ifndef SBI_KERNELS_F64_POW_H
#define SBI_KERNELS_F64_POW_H

#include "kernels/f64/double_word.h"
#include "kernels/f64/exp.h"
#include "kernels/f64/log_core.h"
#include "kernels/power.h"

/* For |y| <= 2^100. Past 750, where the result overflows or vanishes, the exponent is held. */
SBI_INLINE vf64 pow_estimate(vu64 bits, vf64 y, vf64 *low, vf64 *error, vu64 *power, vf64 *exponent)
{
    vf64 base;
    vf64 base_low;
    vf64 log_low;
    vf64 r = log_reduce(bits, &base, &base_low);
    vf64 log_high = log_rebuild(base, base_low, r, &log_low, error);
    log_high = normalized(log_high, &log_low);

    vf64 t_low;
    *exponent = times_pair(y, log_high, log_low, &t_low);
    m64 inside = le(absolute(*exponent), 750.0);
    vf64 high = exp_of_pair(clamp_f64(*exponent, -750, 750), keep(inside, t_low), low, power);
    vf64 cubic = keep(inside, absolute(mul(mul(mul(r, r), r), y)));
    *error = mul(high, mul_add(cubic, 2.25 * 0x1p-53, 1.5 * EXP_ERROR));
    return high;
}

/* For a positive x, and a result near the doubles' range. */
static double pow_last_f64(double x, double y)
{
    sbi_wide power;
    if (!rational_power(x, y, &power))
        power = sbi_wide_pow(sbi_wide_of(x), sbi_wide_of(y));
    return sbi_wide_to_double(power);
}

/* `size` is |x|^y where x is finite and not 0, and y is no NaN. */
SBI_INLINE vf64 pow_special_values(vf64 size, vf64 x, vf64 y)
{
    m64 zero = eq(x, 0.0);
    m64 infinite = gt(absolute(x), DBL_MAX);
    m64 grows = either(both(zero, lt(y, 0.0)), both(infinite, gt(y, 0.0)));
    size = choose(either(zero, infinite), keep(grows, splat(F64_INFINITY)), size);

    vf64 half = mul(y, 0.5);
    m64 integer = eq(round_even(y), y);
    m64 odd = both(integer, invert(eq(round_even(half), half)));
    m64 no_real_power = both(both(lt(x, 0.0), invert(infinite)), invert(integer));
    m64 undefined = either(no_real_power, either(is_nan(x), is_nan(y)));
    vf64 power = choose(undefined, nan_f64(), bit_or(size, keep(odd, bit_and(x, -0.0))));
    return choose(either(eq(x, 1.0), eq(y, 0.0)), splat(1.0), power);
}

SBI_INLINE vf64 pow_f64(vf64 x, vf64 y)
{
    const sbi_refiner refiner = {NULL, pow_last_f64};
    bool ordinary = all(both(is_positive_normal(x), le(absolute(y), 0x1p100)));
    vf64 base = x;
    vf64 held = y;
    vu64 bits = bits_of(x);
    if (SBI_UNLIKELY(!ordinary)) {
        base = choose(both(gt(absolute(x), 0.0), le(absolute(x), DBL_MAX)), absolute(x), 1.0);
        held = greater(lesser(y, 0x1p100), -0x1p100);
        /* Only where needed: it may raise a flag, and the drop-in comes here with negative bases.
         */
        bits = any(lt(base, DBL_MIN)) ? log_normalized_bits(base) : bits_of(base);
    }
    vf64 low;
    vf64 error;
    vf64 exponent;
    vu64 power;
    m64 open;
    vf64 high = pow_estimate(bits, held, &low, &error, &power, &exponent);
    bool normal = all(le(absolute(exponent), EXP_NORMAL_LIMIT));
    vf64 size = round_times_power(normal, high, low, error, power, &open);
    size = refined2_f64(size, open, base, held, refiner);
    return SBI_LIKELY(ordinary) ? size : pow_special_values(size, x, y);
}

#endif
