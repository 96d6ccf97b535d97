/* The exact product: what its plan and its lane unit offer. */
#ifndef SBI_LINALG_EXACT_H
#define SBI_LINALG_EXACT_H

#include "src/linalg/internal.h"

/* Like sbi_gemm_scratch_bytes() and sbi_gemm(). All four arrays have one type. */
SBI_EXTERN size_t sbi_exact_gemm_scratch_bytes(sb_type type, size_t m, size_t n, size_t k);
SBI_EXTERN void sbi_exact_gemm(size_t variant, const sbi_product *product, void *scratch);

/* Of rows or of columns; see kernels/linalg/enclosure.h. */
typedef struct {
    double *squares;
    double *grains;
} sbi_measures;

/* One row of outputs. `sizes` is null, or holds the sums of the terms' sizes. */
typedef struct {
    const double *sums, *sizes, *c;
    double alpha, beta;
    double per_size;
    double row_squares, row_grain;
    sbi_measures columns;
} sbi_exact_row;

/* A block has rows of n doubles, `stride` apart. Every row of these calls may be read and written
 * up to a multiple of SBI_MAX_PANEL. */
typedef struct {
    void (*measure_rows)(size_t rows, size_t n, const double *x, size_t stride, sbi_measures to);
    void (*measure_columns)(size_t rows, size_t n, const double *x, size_t stride, sbi_measures to);
    void (*take_sizes)(size_t rows, size_t n, double *x, size_t stride);
    void (*enclose)(size_t n, const sbi_exact_row *row, double *low, double *high);
} sbi_exact_gemm_loops;

#endif
