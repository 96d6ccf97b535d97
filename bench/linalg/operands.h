/* What the benchmarks of matrix products share: their operands, and OpenBLAS. */
#ifndef BENCH_LINALG_OPERANDS_H
#define BENCH_LINALG_OPERANDS_H

#include "bench.h"
#include "inputs.h"

#include <cblas.h>
#include <samebits.h>

typedef struct {
    sb_type type;
    size_t m, n, k;
    bool transposed_a;
    bool transposed_b;
    double target; /* for the ratio, or 0 */
} shape;

typedef struct {
    shape s;
    int lda, ldb;
    void *a, *b, *c;
} product;

void *filled(sb_type type, size_t n, unsigned slot);
product product_new(shape s);
void product_free(product *p);

/* Puts both libraries on one thread, and OpenBLAS on its best kernels. */
void set_up_rivals(char **argv);

/* The context is a product. */
void run_openblas(void *context);

#define SHAPE_COLUMNS "type|m x n x k|A stored|B stored|"
void add_shape(bench_table *table, shape s);

#endif
