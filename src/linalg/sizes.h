/* Cutting sizes and products into pieces. */
#ifndef SBI_LINALG_SIZES_H
#define SBI_LINALG_SIZES_H

#include "src/base/sizes.h"
#include "src/linalg/internal.h"

/* The least multiple of `unit` that covers the total in as few pieces as `limit` allows. It is at
 * least one unit. */
static inline size_t sbi_even_piece(size_t total, size_t limit, size_t unit)
{
    if (total <= unit || limit <= unit)
        return unit;
    size_t units = sbi_pieces(total, unit);
    return sbi_pieces(units, sbi_pieces(units, limit / unit)) * unit;
}

static inline sb_type sbi_arithmetic_of(sb_type type)
{
    return type == SB_F64 ? SB_F64 : SB_F32;
}

/* The product that gives m rows and n columns of Y, from (row, column) on. B is not packed. */
static inline sbi_product sbi_part_of_product(const sbi_product *whole, size_t row, size_t m,
                                              size_t column, size_t n)
{
    sbi_product part = *whole;
    part.m = m;
    part.n = n;
    part.a = sbi_submatrix(part.a, row, 0);
    part.b = sbi_submatrix(part.b, 0, column);
    part.y = sbi_submatrix(part.y, row, column);
    if (part.c.data != NULL)
        part.c = sbi_submatrix(part.c, row, column);
    return part;
}

#endif
