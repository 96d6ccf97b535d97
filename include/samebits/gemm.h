/* Matrix products. Class: recipe. Include <samebits.h>, not this file.
 *
 * Element (i, j) of a product of A, m by k, and B, k by n, is
 *
 *     t = +0
 *     t = fma(A[i][p], B[p][j], t)      for p = 0, 1, ..., k - 1
 *     t = t + 0                         which turns -0 into +0
 *     alpha * t                         if beta is 0; C is then not read
 *     fma(alpha, t, beta * C[i][j])     otherwise
 *
 * So it has the same bits alone or in any batch, in any layout, beside zero padding and on any
 * threads. It is not the correctly rounded dot product: each of the k steps rounds. sb_gemm() also
 * has two more accurate products; see sb_product. In all three, unlike in BLAS,
 * an alpha of 0 still reads A and B, so their NaNs reach the result.
 *
 * The output must not overlap A, B or a bias. Each call fails on sizes that overflow, on a null
 * array that it would use, on a bad leading dimension, and when scratch memory cannot be had. That
 * is at most 2 MB a thread for the chain, 4 MB for the blocked product and 8 MB for the exact one.
 */
#ifndef SAMEBITS_GEMM_H
#define SAMEBITS_GEMM_H

#include <string.h>

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum sb_transpose { SB_NO_TRANSPOSE = 0, SB_TRANSPOSE = 1 } sb_transpose;

/* C = alpha A B + beta C, with the arguments of a row-major cblas_sgemm. With SB_TRANSPOSE, A is
 * stored k by m, and B n by k. A leading dimension is the distance between stored rows, and at
 * least their length. For a matrix times a vector, m or n is 1. */
SB_API sb_status sb_gemm_f32(sb_transpose transpose_a, sb_transpose transpose_b, size_t m, size_t n,
                             size_t k, float alpha, const float *a, ptrdiff_t lda, const float *b,
                             ptrdiff_t ldb, float beta, float *c, ptrdiff_t ldc);
SB_API sb_status sb_gemm_f64(sb_transpose transpose_a, sb_transpose transpose_b, size_t m, size_t n,
                             size_t k, double alpha, const double *a, ptrdiff_t lda,
                             const double *b, ptrdiff_t ldb, double beta, double *c, ptrdiff_t ldc);

/* A linear layer, Y = X W' + bias: m rows of k inputs give m rows of n outputs. The weight W is
 * stored n by k, as in PyTorch. The bias has n elements and is C with a beta of 1; it may be
 * null. */
SB_API sb_status sb_linear_f32(size_t m, size_t n, size_t k, const float *x, ptrdiff_t ldx,
                               const float *weight, ptrdiff_t ldw, const float *bias, float *y,
                               ptrdiff_t ldy);

/* Element (i, j) of matrix h in a batch is at data[h * batch + i * row + j * column]. */
typedef struct sb_matrix_strides {
    ptrdiff_t batch;
    ptrdiff_t row;
    ptrdiff_t column;
} sb_matrix_strides;

typedef enum sb_product {
    /* The recipe above. */
    SB_PRODUCT_CHAIN = 0,
    /* A recipe with the same ending. Each stretch of 128 steps of k, from the first on, is a chain
     * of its own. The chains of each group of 32 stretches are added in order, and t is the groups
     * added in order. Zero padding changes nothing only at the end of k. */
    SB_PRODUCT_BLOCKED = 1,
    /* Correctly rounded: alpha A B + beta C, rounded once to the arrays' type. A true zero is +0.
     * The order and padding of k change nothing. */
    SB_PRODUCT_EXACT = 2
} sb_product;

/* Later releases may add members at the end, for which zero will mean today's behaviour. */
typedef struct sb_gemm_args {
    size_t struct_size; /* sizeof(sb_gemm_args) */
    sb_type type;       /* of all four arrays */
    size_t batch;       /* the number of products: 1 for a single one */
    size_t m;
    size_t n;
    size_t k;
    double alpha; /* these two are first rounded to f32, unless the type is f64 */
    double beta;
    const void *a; /* m by k */
    sb_matrix_strides a_strides;
    const void *b; /* k by n */
    sb_matrix_strides b_strides;
    const void *c; /* m by n; may be null if beta is 0 */
    sb_matrix_strides c_strides;
    void *y; /* m by n */
    sb_matrix_strides y_strides;
    int64_t product; /* an sb_product */
} sb_gemm_args;

/* Arguments for one product of contiguous row-major matrices, with an alpha of 1 and a beta of 0.
 * Set a, b and y. */
static inline sb_gemm_args sb_gemm_args_for(sb_type type, size_t m, size_t n, size_t k)
{
    sb_gemm_args args;
    memset(&args, 0, sizeof args);
    args.struct_size = sizeof args;
    args.type = type;
    args.batch = 1;
    args.m = m;
    args.n = n;
    args.k = k;
    args.alpha = 1;
    args.a_strides.row = (ptrdiff_t)k;
    args.b_strides.row = (ptrdiff_t)n;
    args.a_strides.column = args.b_strides.column = 1;
    args.c_strides = args.y_strides = args.b_strides;
    return args;
}

/* The general form: Y = alpha A B + beta C for a batch of matrices of any type, with any strides.
 * An input stride of 0 broadcasts: one weight for the whole batch has a batch stride of 0, and a
 * bias is a C with strides {0, 0, 1} and a beta of 1. Y may be C, with the same strides. f16 and
 * bf16 are widened, go through an f32 recipe, and are rounded once at the end. Also fails if the
 * strides of Y do not keep its elements apart. */
SB_API sb_status sb_gemm(const sb_gemm_args *args);

#ifdef __cplusplus
}
#endif

#endif
