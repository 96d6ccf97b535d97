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

#include "samebits/gemm.h"
#include "src/frame/view.h"
#include "src/frame/work.h"

/* Y = alpha A B + beta C. Either all four are f64, or each is any of f32, f16 and bf16 and the
 * arithmetic is f32. C is unused if beta is 0; it may be Y, or a bias with a row stride of 0. */
typedef struct {
    size_t m;
    size_t n;
    size_t k;
    double alpha;
    double beta;
    sbi_view a; /* m by k */
    sbi_view b; /* k by n */
    sbi_view c; /* m by n */
    sbi_view y; /* m by n, and written */
    sb_product kind;
} sbi_product;

static inline sbi_view sbi_rows_f32(const float *data, ptrdiff_t row_stride)
{
    return sbi_view_of(data, SB_F32, row_stride, 1);
}

/* The product that gives m rows and n columns of Y, from (row, column) on. B is not packed. */
SBI_INLINE sbi_product sbi_part_of_product(const sbi_product *p, size_t batch, size_t row, size_t m,
                                           size_t column, size_t n)
{
    sbi_product part = {m,
                        n,
                        p->k,
                        p->alpha,
                        p->beta,
                        sbi_from(sbi_matrix_of(p->a, batch, 0), row, 0),
                        sbi_from(sbi_matrix_of(p->b, batch, 0), 0, column),
                        sbi_from(sbi_matrix_of(p->c, batch, 0), row, column),
                        sbi_from(sbi_matrix_of(p->y, batch, 0), row, column),
                        p->kind};
    return part;
}

/* Enough scratch for any chain product of this type up to these sizes: a multiple of 64 bytes, and
 * at most 2 MB. */
SBI_EXTERN size_t sbi_gemm_scratch_bytes(sb_type type, size_t m, size_t n, size_t k);

/* The same for a blocked product, and at most 4 MB. */
SBI_EXTERN size_t sbi_blocked_scratch_bytes(sb_type type, size_t m, size_t n, size_t k);

/* One chain or blocked product, whatever the batch strides. The scratch is aligned to 64 bytes. */
SBI_EXTERN void sbi_gemm(size_t variant, const sbi_product *product, void *scratch);

/* A chain product whose chains start at Y, in the arithmetic's type, and not at +0. With an alpha
 * of 1 and a beta of 0, pieces of k then give the bits of the whole. B's rows are contiguous. */
SBI_EXTERN void sbi_resume_gemm(size_t variant, const sbi_product *product, void *scratch);

/* Changes it to Y' = B' A', which has the same bits, if that is quicker. */
SBI_EXTERN void sbi_orient_product(size_t variant, sbi_product *product);

/* A batch of products, with threads and scratch of its own. No size but k is 0. The product is
 * changed into whichever equal one is quickest. */
SBI_EXTERN sb_status sbi_multiply_batch(sbi_call *call, size_t batch, sbi_product *product);

/* Copies B, k by n, into the layout that this variant multiplies fastest, for use as the B of many
 * products. Those may take just its first columns, and any range of its rows. Each panel of columns
 * is a plane; any other B has a plane stride of 0. The memory is aligned to 64 bytes and holds
 * sbi_gemm_packed_bytes(), a multiple of 64: n is rounded up to one. */
SBI_EXTERN size_t sbi_gemm_packed_bytes(sb_type type, size_t k, size_t n);
SBI_EXTERN sbi_view sbi_gemm_pack(size_t variant, size_t k, size_t n, sbi_view b, void *memory);

#endif
