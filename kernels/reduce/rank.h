/* Ranks: signed integers that order numbers for a maximum, with -0 below +0 and NaN above all. A
 * minimum is the maximum of the negated numbers. */
#ifndef SBI_KERNELS_REDUCE_RANK_H
#define SBI_KERNELS_REDUCE_RANK_H

#include "src/base/lanes/lanes.h"

/* Below the rank of any number. */
static const uint64_t NO_RANK = UINT64_C(1) << 63;

/* From bits to a rank, and back: negative numbers count downwards. */
SBI_INLINE vu64 mirror_negatives(vu64 bits)
{
    return bit_xor(bits, keep(lt_signed(bits, 0), ~NO_RANK));
}

SBI_INLINE vu64 rank_of(vf64 x, bool least)
{
    return mirror_negatives(bits_of(one_nan(bit_xor(x, least ? -0.0 : 0.0))));
}

SBI_INLINE vf64 number_of_rank(vu64 rank, bool least)
{
    return one_nan(bit_xor(float_of_bits(mirror_negatives(rank)), least ? -0.0 : 0.0));
}

/* Whether one element beats another: by rank, and then by the earlier index. */
static inline bool outranks(uint64_t rank, uint64_t index, uint64_t other_rank,
                            uint64_t other_index)
{
    return (int64_t)rank > (int64_t)other_rank || (rank == other_rank && index < other_index);
}

#endif
