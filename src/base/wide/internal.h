/* What the files of src/base/wide share: fixed-point fractions, series and constants. */
#ifndef SBI_BASE_WIDE_INTERNAL_H
#define SBI_BASE_WIDE_INTERNAL_H

#include "src/base/wide/wide.h"

#pragma GCC visibility push(hidden)

__extension__ typedef unsigned __int128 uint128;

enum { LIMBS = SBI_WIDE_LIMBS, TOP = LIMBS - 1, LIMB_BITS = 64, WIDE_BITS = LIMBS * LIMB_BITS };

static const sbi_wide WIDE_ZERO = {{{0}}, 0, false};
static const sbi_wide WIDE_ONE = {{{0, 0, 0, UINT64_C(1) << 63}}, 1, false};

/* a += b; returns the carry. */
static inline uint64_t fraction_add(sbi_fraction *a, const sbi_fraction *b)
{
    uint64_t carry = 0;
#pragma GCC unroll 4
    for (int i = 0; i < LIMBS; i++) {
        uint128 sum = (uint128)a->limb[i] + b->limb[i] + carry;
        a->limb[i] = (uint64_t)sum;
        carry = (uint64_t)(sum >> LIMB_BITS);
    }
    return carry;
}

/* a -= b + borrow, modulo 1. */
static inline void fraction_sub(sbi_fraction *a, const sbi_fraction *b, uint64_t borrow)
{
#pragma GCC unroll 4
    for (int i = 0; i < LIMBS; i++) {
        uint128 difference = (uint128)a->limb[i] - b->limb[i] - borrow;
        a->limb[i] = (uint64_t)difference;
        borrow = (uint64_t)(difference >> LIMB_BITS) & 1;
    }
}

/* Shifts a right by count >= 0. Returns the next 64 bits, the last of them set if any more are. */
static inline uint64_t fraction_shift_right(sbi_fraction *a, int count)
{
    uint64_t below = 0;
    if (count > WIDE_BITS + LIMB_BITS)
        count = WIDE_BITS + LIMB_BITS;
    for (; count >= LIMB_BITS; count -= LIMB_BITS) {
        below = a->limb[0] | (below != 0);
        *a = (sbi_fraction){{a->limb[1], a->limb[2], a->limb[3], 0}};
    }
    if (count == 0)
        return below;
    int rest = LIMB_BITS - count;
    below = a->limb[0] << rest | below >> count | (below << rest != 0);
#pragma GCC unroll 4
    for (int i = 0; i < TOP; i++)
        a->limb[i] = a->limb[i] >> count | a->limb[i + 1] << rest;
    a->limb[TOP] >>= count;
    return below;
}

/* +-(fraction + below * 2^-320) * 2^exponent, for any fraction, rounded to odd. */
sbi_wide sbi_wide_normalize(sbi_fraction fraction, uint64_t below, int exponent, bool negative);

/* Returns a - k exactly, for a nearest integer k, and stores k modulo 2^32. */
sbi_wide sbi_wide_reduce(sbi_wide a, uint32_t *k);

/* The sum of c[i * stride] * x^i over i < count, for |x| < 1 and decreasing c. Every partial sum
 * must lie in [0, 1). The absolute error is below 2^-232. */
sbi_wide sbi_wide_series(sbi_wide x, const sbi_fraction *c, int stride, int count);

/* From tools/coefficients/wide.py. */
enum { EXP2_STEP_BITS = 6, EXP2_STEPS = 1 << EXP2_STEP_BITS, SERIES_TERMS = 56 };
extern const sbi_wide sbi_wide_pi_value, sbi_wide_ln2_value;
extern const sbi_wide sbi_wide_two_over_sqrt_pi;
extern const sbi_wide sbi_wide_two_over_pi_head, sbi_wide_two_over_pi_tail; /* 192 + 256 bits */
extern const sbi_fraction sbi_wide_exp2_steps[EXP2_STEPS];                  /* 2^(i/64) / 2 */
extern const sbi_fraction sbi_wide_inverses[SERIES_TERMS];                  /* 1 / (i + 2) */
extern const sbi_fraction sbi_wide_inverse_factorials[SERIES_TERMS];        /* 1 / (i + 2)! */

#pragma GCC visibility pop

#endif
