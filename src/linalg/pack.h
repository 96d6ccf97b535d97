/* For lane units: copying a block of any type and layout into panels. See loops.h. */
#ifndef SBI_LINALG_PACK_H
#define SBI_LINALG_PACK_H

#include "src/lanes/columns.h"
#include "src/linalg/elements.h"

static void pack_rows(sbi_matrix x, size_t rows, size_t columns, real *to, size_t row_step,
                      size_t panel_step)
{
    size_t plain = has_plain_rows(&x) ? columns - columns % LANES : 0;
    for (size_t i = 0; i < rows; i++) {
        sbi_matrix row = sbi_submatrix(x, i, 0);
        real *panel = to + i * row_step;
        size_t j = 0;
        for (; j < plain; j += LANES, panel += panel_step)
            store(panel, load((const real *)row.data + j));
        for (; j < columns; j += LANES, panel += panel_step)
            store(panel, load_row(sbi_submatrix(row, 0, j), at_most(columns - j, LANES)));
    }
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
        copy_elements(REAL_TYPE, LANES, to + i * row_step, 1, from + i, stride);
}

/* A panel that is narrow or of a half type passes through a whole one, a square at a time. */
static void transpose_staged(sbi_matrix x, size_t rows, size_t columns, real *to, size_t row_step)
{
    real square[MAX_LANES * MAX_LANES] SBI_ALIGNED;
    memset(square + columns * LANES, 0, (LANES - columns) * LANES * sizeof(real));
    for (size_t i = 0; i < rows; i += LANES) {
        size_t count = at_most(rows - i, LANES);
        pack_rows(sbi_transposed(sbi_submatrix(x, i, 0)), columns, count, square, LANES, 0);
        transpose_panel(square, (ptrdiff_t)LANES, count, to + i * row_step, row_step);
    }
}

static void pack(const sbi_matrix *x, size_t rows, size_t columns, void *to, size_t row_step,
                 size_t panel_step)
{
    real *panel = (real *)to;
    if (x->row_stride != 1 || x->column_stride == 1) {
        pack_rows(*x, rows, columns, panel, row_step, panel_step);
        return;
    }
    for (size_t j = 0; j < columns; j += LANES, panel += panel_step) {
        sbi_matrix from = sbi_submatrix(*x, 0, j);
        if (from.type == REAL_TYPE && columns - j >= LANES)
            transpose_panel((const real *)from.data, from.column_stride, rows, panel, row_step);
        else
            transpose_staged(from, rows, at_most(columns - j, LANES), panel, row_step);
    }
}

#endif
