/* From an approximation in f64 lanes to the correctly rounded float, by Ziv's test. It leaves a few
 * lanes in ten thousand open, and NAME_precise refines those (src/base/refine.h). The hardest
 * inputs that `./dev verify` has found are in tests/data/hardest.tsv. */
#ifndef SBI_KERNELS_F32_ROUNDING_H
#define SBI_KERNELS_F32_ROUNDING_H

#include "kernels/common.h"
#include "src/base/refine.h"
#include "src/base/wide/wide.h"

/* The scalar stages of a function that both SLEEF and src/base/wide have. y is SLEEF's value. */
static inline double sleef_or_wide(double y, sbi_wide (*wide)(sbi_wide), double x)
{
    return sbi_decides(y, SBI_SLEEF_ULPS) ? y : sbi_wide_to_odd(wide(sbi_wide_of(x)));
}

/* y, with the precise stage's result for the arguments a and b wherever `other` differs from it. */
SBI_INLINE vf32 refined(vf32 y, vf32 other, vf32 a, vf32 b, sbi_refiner refiner)
{
    float lanes[4][MAX_LANES];
    store(lanes[0], a);
    store(lanes[1], b);
    store(lanes[2], other);
    store(lanes[3], y);
    sbi_refine(refiner, SB_F32, LANES, lanes[0], lanes[1], lanes[2], lanes[3]);
    return load(lanes[3]);
}

/* Rounds a true value that lies between `low` and `high`. */
SBI_INLINE vf32 round_between(vf64 low, vf64 high, vf32 a, vf32 b, sbi_refiner refiner)
{
    vf32 y = narrow(low);
    vf32 other = narrow(high);
    return SBI_LIKELY(all(eq(bits_of(y), bits_of(other)))) ? y : refined(y, other, a, b, refiner);
}

/* Rounds y, whose relative error is below `error`, wherever it lies. */
SBI_INLINE vf32 round_any(vf64 y, double error, vf32 x, double (*of_one)(double))
{
    const sbi_refiner refiner = {of_one, NULL};
    return round_between(mul(y, 1 - error), mul(y, 1 + error), x, x, refiner);
}

SBI_INLINE vf32 round_any2(vf64 y, double error, vf32 a, vf32 b, double (*of_two)(double, double))
{
    const sbi_refiner refiner = {NULL, of_two};
    return round_between(mul(y, 1 - error), mul(y, 1 + error), a, b, refiner);
}

/* The same as round_any and cheaper, for an `error` that is a power of two, but blind to the
 * boundaries between subnormal floats: y must be normal as a float, or nowhere near one of those.
 * A boundary is a 1 and 28 zeros in the 29 bits that narrowing drops. */
SBI_INLINE vf32 round_normal(vf64 y, double error, vf32 x, double (*of_one)(double))
{
    const uint32_t margin = (uint32_t)(error * 0x1p53);
    vu32 dropped = low_words_unordered(bits_of(y));
    vu32 distance =
        bit_and(add(dropped, (UINT32_C(1) << 28) + margin), (UINT32_C(1) << 29) - 2 * margin);
    if (SBI_UNLIKELY(any(eq(distance, 0))))
        return round_any(y, error, x, of_one);
    return narrow(y);
}

#endif
