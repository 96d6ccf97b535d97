/* What the lane units give the plan. */
#ifndef SBI_BLAS_LOOPS_H
#define SBI_BLAS_LOOPS_H

#include "src/blas/matrix.h"

typedef struct {
    double re, im;
} sbi_scalar;

/* Y = alpha A B' + beta Y by the blocked product, where Y is stored. Both factors have the steps
 * of the product along their rows, so exchanging them gives Y'. */
typedef struct {
    sb_type type;
    size_t parts;
    sbi_scalar alpha, beta;
    sbi_matrix a, b, y;
    sbi_range rows, columns; /* of Y */
    sbi_range steps;         /* the stretches count from the first */
} sbi_update;

static inline bool sbi_has_plain_factors(const sbi_update *u)
{
    return sbi_is_plain(&u->a, u->rows, u->steps) && sbi_is_plain(&u->b, u->columns, u->steps);
}

static inline bool sbi_is_outer(const sbi_update *u)
{
    return u->a.takes_alpha || u->b.takes_alpha;
}

/* Each of these rows of X becomes T x, or the solution of T ? = x, over a range of its columns. */
typedef struct {
    sb_type type;
    size_t parts;
    bool solves, unit;
    sbi_matrix t, x;
    sbi_range rows, columns;
} sbi_triangular;

/* A triangle is halved until it has this many rows at most. They fix the bits. */
enum { SBI_REAL_LEAF = 64, SBI_COMPLEX_LEAF = 8 };

/* With more steps than this, sbi_gemm() reads dense columns of A faster than a panel does. */
enum { SBI_MOST_STEPS_ACROSS = 64 };

/* n numbers, `stride` reals apart. */
typedef struct {
    size_t parts, n;
    void *x, *y;
    ptrdiff_t x_stride, y_stride;
} sbi_vectors;

typedef struct {
    /* Takes any blocked product, and needs no scratch. */
    void (*update_plainly)(const sbi_update *u);

    /* For one column, with plain blocks of B and Y. Does nothing, and returns false, unless it is
     * the quickest way. */
    bool (*update_column)(const sbi_update *u);

    /* For one in which a factor takes alpha. It has one step, a beta of 1, and dense rows of Y. */
    void (*add_outer)(const sbi_update *u);

    /* Copies a block to dense rows, each part of a number to a row of its own. */
    void (*stage)(size_t parts, const sbi_matrix *x, sbi_range rows, sbi_range steps, void *to,
                  size_t stride);

    /* Ends an update, given the dense real product of the parts of A's rows by those of B's. */
    void (*finish)(const sbi_update *u, const void *sums);

    void (*substitute)(const sbi_triangular *leaf);

    void (*real_dot)(const sbi_vectors *v, void *result);
    void (*scale)(const sbi_vectors *v, sbi_scalar alpha);
    void (*add_scaled)(const sbi_vectors *v, sbi_scalar alpha);
    /* (x, y) = (h[0] x + h[1] y, h[2] x + h[3] y) */
    void (*rotate)(const sbi_vectors *v, const double *h);
    void (*swap)(const sbi_vectors *v);
    size_t (*largest)(const sbi_vectors *v);
    /* Writes the magnitude of each part of x to a dense y. */
    void (*magnitudes)(const sbi_vectors *v);
} sbi_blas_loops;

SBI_EXTERN const sbi_blas_loops *sbi_blas_loops_of(size_t variant, sb_type type);

#endif
