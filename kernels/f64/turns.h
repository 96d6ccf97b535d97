/* A huge angle in turns, modulo 1, by Payne and Hanek's method.
 *
 * With x = m 2^e, the bits of 1 / (2 pi) down to 2^-e only add whole turns. The next 256, times the
 * integer m, give the rest within 2^-203. */
#ifndef SBI_KERNELS_F64_TURNS_H
#define SBI_KERNELS_F64_TURNS_H

#include "kernels/f64/rounding.h"
#include "kernels/f64/sin_table.h"

/* From here up, in size. */
static const double HUGE_ANGLE = 0x1p28;

/* For a finite x >= HUGE_ANGLE. */
static inline sbi_fraction turns_of(double x)
{
    const uint64_t hidden = UINT64_C(1) << 52;
    uint64_t m = sbi_bits_of_f64(x) % hidden + hidden;
    size_t skipped = (size_t)(sbi_bits_of_f64(x) >> 52) - 1075 + 64; /* the first word is 0 */
    sbi_fraction turns;
    __extension__ unsigned __int128 sum = 0;
    for (size_t i = 0; i < SBI_WIDE_LIMBS; i++) {
        const uint64_t *word = &TURNS_PER_RADIAN[skipped / 64 + SBI_WIDE_LIMBS - 1 - i];
        uint64_t window = word[0] << skipped % 64 | word[1] >> 1 >> (63 - skipped % 64);
        sum = (sum >> 64) + (__extension__(unsigned __int128) window) * m;
        turns.limb[i] = (uint64_t)sum;
    }
    return turns;
}

/* An angle that the wide functions can take in place of any finite x, within 2^-200. */
static inline sbi_wide wide_angle(double x)
{
    if (fabs(x) < HUGE_ANGLE)
        return sbi_wide_of(x);
    sbi_fraction turns = turns_of(fabs(x));
    sbi_wide sum = sbi_wide_of(0);
    for (int i = 0; i < 2 * SBI_WIDE_LIMBS; i++) {
        uint32_t digit = (uint32_t)(turns.limb[i / 2] >> i % 2 * 32);
        sum = sbi_wide_scale(sbi_wide_add(sum, sbi_wide_of(digit)), -32);
    }
    return sbi_wide_mul(sum, sbi_wide_mul(sbi_wide_pi(), sbi_wide_of(copysign(2, x))));
}

/* For each huge x, the nearest 512th of a turn and, in three parts, the rest in those steps. */
static SBI_NOINLINE void split_turns(const double *x, uint64_t *steps, double *parts)
{
    for (size_t i = 0; i < LANES; i++) {
        sbi_fraction turns = turns_of(x[i] >= HUGE_ANGLE ? x[i] : HUGE_ANGLE);
        uint64_t top = turns.limb[3] << 9 | turns.limb[2] >> 55;
        uint64_t next = turns.limb[2] << 9 | turns.limb[1] >> 55;
        steps[i] = (turns.limb[3] >> 55) + (top >> 63);
        parts[i] = (double)(int64_t)(top >> 21 << 21) * 0x1p-64;
        parts[LANES + i] = (double)(int64_t)(top << 43 >> 21 | next >> 42) * 0x1p-86;
        parts[2 * LANES + i] = (double)(int64_t)(next << 22 >> 22) * 0x1p-128;
    }
}

#endif
