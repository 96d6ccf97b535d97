/* Arithmetic on sizes and strides. */
#ifndef SBI_BASE_SIZES_H
#define SBI_BASE_SIZES_H

#include "samebits/core.h"

/* sb_type_size() for a type already checked: inlined, and signed to go with strides. */
static inline ptrdiff_t sbi_element_size(sb_type type)
{
    return type == SB_F64 ? 8 : type == SB_F32 ? 4 : 2;
}

/* The type in which a recipe computes, for elements of this one. */
static inline sb_type sbi_working_type(sb_type type)
{
    return type == SB_F64 ? SB_F64 : SB_F32;
}

static inline size_t sbi_least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t sbi_most(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* a * b, or SIZE_MAX if that overflows. */
static inline size_t sbi_times(size_t a, size_t b)
{
    size_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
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
