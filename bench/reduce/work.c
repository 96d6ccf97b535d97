#include "work.h"

#include "inputs.h"

#include <stdio.h>
#include <stdlib.h>

static const double SECONDS = 0.2;

static double typed_call(const work *w, const void *x, const void *y)
{
    bool f32 = w->type == SB_F32;
    if (w->operation == SB_SUM)
        return f32 ? sb_sum_f32(w->n, x) : sb_sum_f64(w->n, x);
    if (w->operation == SB_DOT)
        return f32 ? sb_dot_f32(w->n, x, y) : sb_dot_f64(w->n, x, y);
    return f32 ? sb_variance_f32(w->n, x, 1) : sb_variance_f64(w->n, x, 1);
}

void run_rows(void *context)
{
    work *w = context;
    size_t bytes = w->n * sb_type_size(w->type);
    for (size_t at = 0; at < w->rows * bytes; at += bytes) {
        const char *y = w->operation == SB_DOT ? w->y + at : NULL;
        w->result = w->peer ? w->peer(w->type, w->n, w->x + at, y) : typed_call(w, w->x + at, y);
    }
}

void add_times(bench_table *table, bench_case *cases, size_t elements, double limit)
{
    bench_time(2, cases, SECONDS);
    bench_cell(table, "%.3f", cases[0].ns / (double)elements);
    bench_cell(table, "%.3f", cases[1].ns / (double)elements);
    bench_at_most(table, cases[0].ns / cases[1].ns, limit);
}

arrays new_arrays(sb_type type, size_t n)
{
    size_t size = sb_type_size(type);
    arrays a = {type, bench_alloc(n * size, 0), bench_alloc(n * size, 1)};
    rng r = {2026};
    input_fill(&r, type, INPUT_UNIT, n, a.x);
    input_fill(&r, type, INPUT_UNIT, n, a.y);
    return a;
}

void free_arrays(arrays a)
{
    bench_free(a.x);
    bench_free(a.y);
}

work work_on(const arrays *a, sb_reduction operation, size_t rows, size_t n)
{
    return (work){operation, a->type, rows, n, a->x, a->y, NULL, 0};
}

sb_reduce_args new_view(const arrays *a, sb_reduction operation, const size_t *shape)
{
    ptrdiff_t n = (ptrdiff_t)shape[1];
    ptrdiff_t inner = (ptrdiff_t)shape[2];
    size_t results = operation == SB_CUMSUM ? shape[1] : 1;
    sb_reduce_args args = {
        .struct_size = sizeof args,
        .operation = operation,
        .type = a->type,
        .result_type = a->type,
        .outer = shape[0],
        .n = shape[1],
        .inner = shape[2],
        .x = a->x,
        .x_strides = {n * inner, inner, 1},
        .y = a->y,
        .y_strides = {n * inner, inner, 1},
        .result = bench_alloc(shape[0] * results * shape[2] * sizeof(double), 2),
        .result_strides = {(ptrdiff_t)results * inner, inner, 1},
    };
    return args;
}

void run_view(void *args)
{
    if (sb_reduce(args) != SB_OK) {
        fprintf(stderr, "%s\n", sb_last_error());
        exit(EXIT_FAILURE);
    }
}
