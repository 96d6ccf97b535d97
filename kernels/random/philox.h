/* Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3".
 *
 * A round takes the counter (c0, c1, c2, c3) to
 *
 *     (high(M1 c2) ^ c1 ^ k0,  low(M1 c2),  high(M0 c0) ^ c3 ^ k1,  low(M0 c0))
 *
 * and then adds a constant to each word of the key. Each word sits in the low half of a 64-bit
 * lane, which is where widening multiplications want it; the high halves hold leftovers.
 */
#ifndef SBI_KERNELS_RANDOM_PHILOX_H
#define SBI_KERNELS_RANDOM_PHILOX_H

#include "src/base/lanes/words.h"

static const uint32_t PHILOX_MULTIPLIERS[] = {0xd2511f53, 0xcd9e8d57};
static const uint32_t PHILOX_KEY_STEPS[] = {0x9e3779b9, 0xbb67ae85};

/* Returns words 0 and 1 of the block, the first in the low half, and sets *rest to words 2 and 3.
 */
SBI_INLINE vu64 philox(vu64 c0, vu64 c1, vu64 c2, vu64 c3, const uint32_t *key, vu64 *rest)
{
#pragma GCC unroll 10
    for (uint32_t round = 0; round < 10; round++) {
        uint32_t k0 = key[0] + round * PHILOX_KEY_STEPS[0];
        uint32_t k1 = key[1] + round * PHILOX_KEY_STEPS[1];
        vu64 p0 = mul_low_words(c0, PHILOX_MULTIPLIERS[0]);
        vu64 p1 = mul_low_words(c2, PHILOX_MULTIPLIERS[1]);
        c0 = bit_xor(shift_right(p1, 32), bit_xor(c1, k0));
        c2 = bit_xor(shift_right(p0, 32), bit_xor(c3, k1));
        c1 = p1;
        c3 = p0;
    }
    *rest = merge_words(swap_words(c3), c2);
    return merge_words(swap_words(c1), c0);
}

#endif
