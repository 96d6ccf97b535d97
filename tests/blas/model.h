/* The recipes of docs/blas.md, on whole matrices of doubles. It shares nothing with the library. */
#ifndef TESTS_BLAS_MODEL_H
#define TESTS_BLAS_MODEL_H

#include <stdbool.h>
#include <stddef.h>

typedef struct value {
    double re, im;
} value;

/* Row after row. `single` rounds every operation to float. */
typedef struct grid {
    size_t rows, columns;
    value *at;
} grid;

typedef struct kind {
    bool single, is_complex;
} kind;

static inline value *cell(grid g, size_t i, size_t j)
{
    return &g.at[i * g.columns + j];
}

value model_times(kind k, value s, value z);
value model_times_plus(kind k, value s, value z, value w);

/* Y = alpha A B + beta Y. */
void model_update(kind k, value alpha, grid a, grid b, value beta, grid y);

/* A = A + x (alpha y), for a column x and a row y. */
void model_outer(kind k, value alpha, grid x, grid y, grid a);

/* Each column of X becomes T x, or the solution. `leaf` is the most rows that are not halved. */
void model_triangular(kind k, bool solves, bool lower, bool unit, size_t leaf, size_t band, grid t,
                      grid x);

#endif
