/* What an sb_accumulator holds. */
#ifndef SBI_REDUCE_STATE_H
#define SBI_REDUCE_STATE_H

#include "samebits/accumulator.h"
#include "src/reduce/exact.h"

struct sb_accumulator {
    sb_accumulator_kind kind;
    uint64_t count;
    sbi_exact sum;     /* of the elements, or of the products */
    sbi_exact squares; /* zero unless the kind is SB_ACCUMULATE_MOMENTS */
};

#endif
