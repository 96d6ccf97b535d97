/* Arithmetic on sizes and strides. */
#ifndef SBI_BASE_SIZES_H
#define SBI_BASE_SIZES_H

#include <stddef.h>

#include "samebits/core.h"

/* sb_type_size() for a type already checked: inlined, and signed to go with strides. */
static inline ptrdiff_t sbi_element_size(sb_type type)
{
    return type == SB_F64 ? 8 : type == SB_F32 ? 4 : 2;
}

static inline size_t sbi_least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t sbi_magnitude(ptrdiff_t stride)
{
    return stride < 0 ? 0 - (size_t)stride : (size_t)stride;
}

/* How many pieces of this size cover the total. */
static inline size_t sbi_pieces(size_t total, size_t piece)
{
    return (total + piece - 1) / piece;
}

static inline size_t sbi_round_up(size_t n, size_t unit)
{
    return sbi_pieces(n, unit) * unit;
}

#endif
