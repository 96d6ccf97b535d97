/* Matrix products for the library's own use: on the calling thread, inside the caller's guard, in
 * the caller's scratch, and unchecked. The recipe is that of samebits/gemm.h.
 *
 *     sbi_product scores = {.m = queries, .n = keys, .k = width, .alpha = scale,
 *                           .a = sbi_rows_f32(q, q_stride),
 *                           .b = sbi_transposed(sbi_rows_f32(k, k_stride)),
 *                           .y = sbi_rows_f32(s, keys)};
 *     sbi_gemm(variant, &scores, scratch);
 */
#ifndef SBI_LINALG_INTERNAL_H
#define SBI_LINALG_INTERNAL_H

#include <stddef.h>

#include "samebits/core.h"
#include "src/base/compiler.h"
#include "src/base/sizes.h"

/* Element (i, j) is at data[i * row_stride + j * column_stride]. */
typedef struct {
    const void *data;
    sb_type type;
    ptrdiff_t row_stride;
    ptrdiff_t column_stride;
    ptrdiff_t panel_stride; /* 0, except from sbi_gemm_pack() */
} sbi_matrix;

/* Y = alpha A B + beta C. Either all four are f64, or each is any of f32, f16 and bf16 and the
 * arithmetic is f32. C is unused if beta is 0; it may be Y, or a bias with a row stride of 0. */
typedef struct {
    size_t m;
    size_t n;
    size_t k;
    double alpha;
    double beta;
    sbi_matrix a; /* m by k */
    sbi_matrix b; /* k by n */
    sbi_matrix c; /* m by n */
    sbi_matrix y; /* m by n, and written */
} sbi_product;

static inline sbi_matrix sbi_rows_f32(const float *data, ptrdiff_t row_stride)
{
    sbi_matrix matrix = {data, SB_F32, row_stride, 1, 0};
    return matrix;
}

static inline sbi_matrix sbi_transposed(sbi_matrix x)
{
    sbi_matrix matrix = {x.data, x.type, x.column_stride, x.row_stride, 0};
    return matrix;
}

/* The part of x that starts at (row, column). For a packed matrix, the column must be 0. */
static inline sbi_matrix sbi_submatrix(sbi_matrix x, size_t row, size_t column)
{
    ptrdiff_t offset = (ptrdiff_t)row * x.row_stride + (ptrdiff_t)column * x.column_stride;
    x.data = (const char *)x.data + offset * sbi_element_size(x.type);
    return x;
}

/* Enough scratch for any product of this type up to these sizes: a multiple of 64 bytes, and at
 * most 2 MB. */
SBI_EXTERN size_t sbi_gemm_scratch_bytes(sb_type type, size_t m, size_t n, size_t k);

/* `variant` is from sbi_variant(). The scratch is aligned to 64 bytes. */
SBI_EXTERN void sbi_gemm(size_t variant, const sbi_product *product, void *scratch);

/* Copies B, k by n, into the layout that this variant multiplies fastest, for use as the B of many
 * products. Those may take just its first columns, and any range of its rows. The memory is aligned
 * to 64 bytes and holds sbi_gemm_packed_bytes(), a multiple of 64: n is rounded up to one. */
SBI_EXTERN size_t sbi_gemm_packed_bytes(sb_type type, size_t k, size_t n);
SBI_EXTERN sbi_matrix sbi_gemm_pack(size_t variant, size_t k, size_t n, sbi_matrix b, void *memory);

#endif
