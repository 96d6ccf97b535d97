/* A call of BLAS, as the drop-in hands it over: the same for Fortran and CBLAS, and for every type
 * and width of integer. docs/blas.md has the recipes. */
#ifndef SBI_BLAS_INTERNAL_H
#define SBI_BLAS_INTERNAL_H

#include <stdbool.h>
#include <stdint.h>

#include "src/frame/work.h"

/* What sets a routine apart from the others with its body. */
enum {
    SBI_SYMMETRIC = 1,
    SBI_HERMITIAN = 2,
    SBI_BANDED = 4,
    SBI_PACKED = 8,
    SBI_CONJUGATES = 16,
    SBI_SOLVES = 32,
    SBI_RANK_TWO = 64,
    SBI_REAL_ALPHA = 128,
    SBI_REAL_BETA = 256,
};

typedef struct {
    const char *name;
    sbi_body *body; /* takes an sbi_blas_call */
    sb_type type;   /* of a real part */
    size_t parts;   /* 2 if complex, else 1 */
    unsigned traits;
    /* Where each stands among Fortran's arguments, from 1; or 0 if the routine lacks it. */
    struct {
        unsigned char side, uplo, trans, transb, diag, m, n, k, kl, ku, lda, ldb, ldc, incx, incy;
    } at;
} sbi_routine;

typedef struct {
    const sbi_routine *routine;
    char layout; /* R if the rows of a matrix are dense, and else its columns are */
    char side, uplo, trans, transb, diag; /* capitals */
    int fault;                            /* receives the place of the first bad argument */
    int64_t m, n, k, kl, ku, lda, ldb, ldc, incx, incy;
    const void *alpha, *beta; /* null stands for 1 */
    void *a, *b, *c, *x, *y;
    void *result; /* of a function; it starts at zero */
} sbi_blas_call;

/* api_matrix.c: levels 2 and 3. */
SBI_EXTERN sbi_body sbi_blas_mv, sbi_blas_gemm, sbi_blas_symm, sbi_blas_ger, sbi_blas_syr,
    sbi_blas_syrk, sbi_blas_trmv, sbi_blas_trmm;

/* api_vector.c and rotations.c: level 1. */
SBI_EXTERN sbi_body sbi_blas_dot, sbi_blas_dsdot, sbi_blas_nrm2, sbi_blas_asum, sbi_blas_cabs1,
    sbi_blas_amax, sbi_blas_copy, sbi_blas_swap, sbi_blas_scal, sbi_blas_axpy, sbi_blas_rot,
    sbi_blas_rotm, sbi_blas_rotg, sbi_blas_rotmg;

#endif
