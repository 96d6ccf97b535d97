/* Staging: between a caller's matrix, of any type and strides, and the dense rows that kernels
 * take. Dense rows are f64 for f64, and f32 for the other types. */
#ifndef SBI_ROWS_STAGE_H
#define SBI_ROWS_STAGE_H

#include <stdbool.h>

#include "samebits/core.h"
#include "src/base/compiler.h"
#include "src/linalg/internal.h"

typedef struct {
    sb_type type;
    ptrdiff_t row_stride;
    ptrdiff_t stride;
} sbi_row_layout;

static inline size_t sbi_dense_size(sb_type type)
{
    return type == SB_F64 ? sizeof(double) : sizeof(float);
}

/* Whether kernels can take each row where it is. */
static inline bool sbi_rows_are_dense(sbi_row_layout layout)
{
    return layout.stride == 1 && (layout.type == SB_F32 || layout.type == SB_F64);
}

/* The distance in bytes of an element from element 0. */
static inline ptrdiff_t sbi_row_offset(sbi_row_layout layout, size_t row, size_t column)
{
    return ((ptrdiff_t)row * layout.row_stride + (ptrdiff_t)column * layout.stride) *
           sbi_element_size(layout.type);
}

/* Dense row i starts `pitch` elements after row i - 1. Writing rounds to the layout's type. */
SBI_EXTERN void sbi_stage_in(size_t rows, size_t n, const void *x, sbi_row_layout layout,
                             void *dense, size_t pitch);
SBI_EXTERN void sbi_stage_out(size_t rows, size_t n, const void *dense, size_t pitch, void *y,
                              sbi_row_layout layout);

#endif
