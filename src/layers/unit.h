/* For lane units: the loops of loops.h. */
#ifndef SBI_LAYERS_UNIT_H
#define SBI_LAYERS_UNIT_H

#include "kernels/layers/formulas.h"
#include "kernels/layers/windows.h"
#include "src/layers/loops.h"

static size_t lanes(void)
{
    return LANES;
}

static void copy(size_t rows, size_t n, void *to, ptrdiff_t to_stride, const void *from,
                 ptrdiff_t from_stride)
{
    for (ptrdiff_t i = 0; i < (ptrdiff_t)rows; i++) {
        const real *x = (const real *)from + i * from_stride;
        FOR_EACH_SPAN(s, n,
                      { store_span((real *)to + i * to_stride, s, load_span(x, s, (real)0)); });
    }
}

/* A last block that would be partial overlaps the one before it. */
static void transpose(size_t rows, size_t n, void *to, ptrdiff_t to_stride, const void *from,
                      ptrdiff_t from_stride)
{
    enum { LINE = 64 / sizeof(real) };
    for (size_t done = 0; done < n; done += LANES) {
        ptrdiff_t j = (ptrdiff_t)sbi_least(done, n - LANES), i = 0;
        const real *x = (const real *)from + j * from_stride;
        real *y = (real *)to + j;
        for (; (size_t)i + LINE <= rows; i += LINE)
            copy_columns(LINE, x + i, from_stride, y + i * to_stride, (size_t)to_stride);
        for (; (size_t)i < rows; i += 4) {
            i = (ptrdiff_t)sbi_least((size_t)i, rows - 4);
            copy_columns(4, x + i, from_stride, y + i * to_stride, (size_t)to_stride);
        }
    }
}

#endif
