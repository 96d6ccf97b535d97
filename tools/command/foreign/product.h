/* Foreign sums, dots and matrix products, all as C = A B. A dot has one row in A and one column in
 * B, and a sum is a dot without B. All of this runs in a child. */
#ifndef SAMEBITS_COMMAND_FOREIGN_PRODUCT_H
#define SAMEBITS_COMMAND_FOREIGN_PRODUCT_H

#include "foreign.h"

enum { LEFT, RIGHT, RESULT, OPERANDS };

/* The inputs, dense and by rows: A is m x k, and B is k x n. */
typedef struct product {
    size_t m, n, k;
    void *a, *b;
} product;

/* Where a call finds them. All zeros is the plain layout: dense, and aligned to 64 bytes. */
typedef struct layout {
    size_t offset[OPERANDS]; /* in elements */
    size_t gap[OPERANDS];    /* unused elements between a matrix's lines, or a vector's elements */
    bool transposed[OPERANDS];
    bool by_columns;
    bool at_page_end;
    bool other_surroundings; /* other bytes lie around the arrays */
} layout;

typedef struct operand {
    size_t rows, columns, size;
    size_t row_stride, column_stride;
    unsigned char *first;
    unsigned char *span; /* the elements and the marked bytes around them */
    size_t span_bytes;
} operand;

/* A call that is ready to be made, with zeros in its result. */
typedef struct staged {
    foreign *foreign;
    operand operands[OPERANDS];
    word words[ROLES];
} staged;

/* Inputs in [-1, 1], or with `cancelling`, terms of all sizes of which the largest cancel, so that
 * a wider accumulator rounds too. Sizes that the function lacks become 1. */
product product_new(probe *p, const foreign *f, size_t m, size_t n, size_t k, bool cancelling);

staged product_stage(probe *p, foreign *f, const product *x, const layout *how);
void staged_call(const staged *s);

/* Stages and calls. Returns C by rows, or null if the function wrote anywhere else. */
void *product_compute(probe *p, foreign *f, const product *x, const layout *how);

/* Whether an operand is a matrix, not a vector. */
static inline bool is_matrix(const foreign *f, int which)
{
    return f->kind == GEMM || (f->kind == GEMV && which == LEFT);
}

/* The parameter that gives an operand's gaps; NOTHING if the function has none. */
role stride_role(const foreign *f, int which);

#endif
