/* Seeded products in any layout, checked against the model. */
#ifndef TESTS_LINALG_PROBLEM_H
#define TESTS_LINALG_PROBLEM_H

#include "model.h"
#include "support.h"

typedef enum layout {
    ROWS,
    COLUMNS,
    PADDED_ROWS,
    PADDED_COLUMNS,
    REVERSED_ROWS,
    SCATTERED, /* no stride is 1, and two are negative */
    OUTPUT_LAYOUTS,
    SHARED = OUTPUT_LAYOUTS, /* one matrix for the whole batch */
    ONE_ROW,                 /* as a bias */
    INPUT_LAYOUTS,
    IN_PLACE = INPUT_LAYOUTS, /* for C: it is Y */
} layout;

typedef struct problem {
    sb_type type;
    input_kind inputs;
    size_t batch, m, n, k;
    double alpha, beta;
    layout a, b, c, y;
    sb_product product;
} problem;

/* Each array touches a guard page, and the gaps in it hold other numbers. */
typedef struct instance {
    sb_gemm_args args;
    char name[160];
    guarded memory[4];
    size_t elements; /* of each of these three, gaps included */
    void *output;
    void *before;
    void *expected;
} instance;

#define PICK(r, choices) (choices)[rng_below(r, sizeof(choices) / sizeof *(choices))]

/* A chain product of this shape, with any type, factors and layouts. */
problem draw_problem(rng *r, size_t batch, size_t m, size_t n, size_t k);

instance instance_new(rng *r, problem p, model_fma *fused);
void instance_free(instance *x);

/* Asserts that sb_gemm() gives the model's bits and leaves the gaps of Y alone. */
void instance_check(const instance *x);

/* All three, on every target. */
void check_problem(rng *r, problem p, model_fma *fused);

#endif
