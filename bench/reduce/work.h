/* What the tables of reductions share. */
#ifndef BENCH_REDUCE_WORK_H
#define BENCH_REDUCE_WORK_H

#include "bench.h"
#include "peers.h"

enum { CACHED = 65536, STREAMED = 1 << 24 };

/* x and y, uniform in [-1, 1]. */
typedef struct {
    sb_type type;
    char *x;
    char *y;
} arrays;

arrays new_arrays(sb_type type, size_t n);
void free_arrays(arrays a);

/* `rows` calls on consecutive rows of n elements. */
typedef struct {
    sb_reduction operation;
    sb_type type;
    size_t rows;
    size_t n;
    const char *x;
    const char *y;
    plain_loop *peer;
    double result;
} work;

work work_on(const arrays *a, sb_reduction operation, size_t rows, size_t n);
void run_rows(void *context);

/* The middle axis of row-major arrays of this shape. The caller frees the result. */
sb_reduce_args new_view(const arrays *a, sb_reduction operation, const size_t *shape);
void run_view(void *args);

/* Ends a row of a table with both times, in ns an element, and the verdict. */
void add_times(bench_table *table, bench_case *cases, size_t elements, double limit);

/* `both` holds STREAMED elements of f32, then of f64. */
void time_layouts(const char *target, const arrays *both);
void time_hard_data(const char *target, const arrays *both);
void time_scaling(const char *target, const arrays *both);

#endif
