/* For lane units: copying a block of any type and layout into panels. See loops.h. */
#ifndef SBI_LINALG_PACK_H
#define SBI_LINALG_PACK_H

#include "src/base/lanes/columns.h"
#include "src/linalg/elements.h"

/* Whole vectors of contiguous rows. A constant type leaves no choice in the loop. */
SBI_INLINE void pack_whole_vectors(sb_type type, sbi_view x, size_t rows, size_t columns, real *to,
                                   size_t row_step, size_t panel_step)
{
    for (size_t i = 0; i < rows; i++) {
        const char *from = sbi_at(x, i, 0);
        real *panel = to + i * row_step;
        for (size_t j = 0; j < columns; j += LANES, panel += panel_step)
            store(panel, load_typed(type, from + j * (size_t)sbi_element_size(type)));
    }
}

static void pack_rows(sbi_view x, size_t rows, size_t columns, real *to, size_t row_step,
                      size_t panel_step)
{
    size_t whole = x.column == 1 ? columns - columns % LANES : 0;
    if (REAL_BITS == 64 || x.type == REAL_TYPE)
        pack_whole_vectors(REAL_TYPE, x, rows, whole, to, row_step, panel_step);
    else if (x.type == SB_F16)
        pack_whole_vectors(SB_F16, x, rows, whole, to, row_step, panel_step);
    else
        pack_whole_vectors(SB_BF16, x, rows, whole, to, row_step, panel_step);

    for (size_t i = 0; whole < columns && i < rows; i++)
        for (size_t j = whole; j < columns; j += LANES)
            store(to + i * row_step + j / LANES * panel_step,
                  load_row(sbi_from(x, i, j), sbi_least(columns - j, LANES)));
}

/* One whole panel, whose columns are contiguous and `stride` apart. */
static void transpose_panel(const real *from, ptrdiff_t stride, size_t rows, real *to,
                            size_t row_step)
{
    size_t i = 0;
    for (; i + LINE <= rows; i += LINE)
        copy_columns(LINE, from + i, stride, to + i * row_step, row_step);
    for (; i + 4 <= rows; i += 4)
        copy_columns(4, from + i, stride, to + i * row_step, row_step);
    for (; i < rows; i++)
        sbi_copy_run(sizeof(real), LANES, to + i * row_step, 1, from + i, stride);
}

/* The same for halves, and a multiple of 8 rows. */
static void transpose_halves(sbi_view x, size_t rows, real *to, size_t row_step)
{
    for (size_t i = 0; i < rows; i += 8) {
        if (x.type == SB_F16)
            copy_columns_of(SB_F16, 8, sbi_at(x, i, 0), x.column, to + i * row_step, row_step);
        else
            copy_columns_of(SB_BF16, 8, sbi_at(x, i, 0), x.column, to + i * row_step, row_step);
    }
}

/* Any other panel passes through a whole one, some rows at a time. */
static void transpose_staged(sbi_view x, size_t rows, size_t columns, real *to, size_t row_step)
{
    real stage[SBI_MAX_PANEL * SBI_MAX_PANEL] SBI_ALIGNED;
    size_t length = sbi_least(SBI_COUNT(stage) / LANES, (rows + LANES - 1) / LANES * LANES);
    memset(stage + columns * length, 0, (LANES - columns) * length * sizeof(real));
    for (size_t i = 0; i < rows; i += length) {
        size_t count = sbi_least(rows - i, length);
        pack_rows(sbi_transposed(sbi_from(x, i, 0)), columns, count, stage, length, LANES);
        transpose_panel(stage, (ptrdiff_t)length, count, to + i * row_step, row_step);
    }
}

static void pack(const sbi_view *x, size_t rows, size_t columns, void *to, size_t row_step,
                 size_t panel_step)
{
    real *panel = (real *)to;
    if (x->row != 1 || x->column == 1) {
        pack_rows(*x, rows, columns, panel, row_step, panel_step);
        return;
    }
    for (size_t j = 0; j < columns; j += LANES, panel += panel_step) {
        sbi_view from = sbi_from(*x, 0, j);
        if (from.type == REAL_TYPE && columns - j >= LANES)
            transpose_panel((const real *)from.data, from.column, rows, panel, row_step);
        else if (REAL_BITS == 32 && columns - j >= LANES && rows % 8 == 0)
            transpose_halves(from, rows, panel, row_step);
        else
            transpose_staged(from, rows, sbi_least(columns - j, LANES), panel, row_step);
    }
}

#endif
