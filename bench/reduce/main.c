/* Reductions beside plain loops. Arguments pick tables: vector, scalar, others, layouts. */
#include "bench.h"
#include "inputs.h"
#include "peers.h"

#include <stdio.h>
#include <stdlib.h>

enum { CACHED = 65536, STREAMED = 1 << 24, SHORT_ROW = 64 };

static const double SECONDS = 0.05;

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

static double typed_call(const work *w, const void *x, const void *y)
{
    bool f32 = w->type == SB_F32;
    if (w->operation == SB_SUM)
        return f32 ? sb_sum_f32(w->n, x) : sb_sum_f64(w->n, x);
    if (w->operation == SB_DOT)
        return f32 ? sb_dot_f32(w->n, x, y) : sb_dot_f64(w->n, x, y);
    return f32 ? sb_variance_f32(w->n, x, 1) : sb_variance_f64(w->n, x, 1);
}

static void run_rows(void *context)
{
    work *w = context;
    size_t bytes = w->n * sb_type_size(w->type);
    for (size_t at = 0; at < w->rows * bytes; at += bytes) {
        const char *y = w->operation == SB_DOT ? w->y + at : NULL;
        w->result = w->peer ? w->peer(w->type, w->n, w->x + at, y) : typed_call(w, w->x + at, y);
    }
}

/* Ends a row of a table with both times, in ns an element, and the verdict. */
static void add_times(bench_table *table, bench_case *cases, size_t elements, double limit)
{
    bench_time(2, cases, elements > CACHED ? 4 * SECONDS : SECONDS);
    bench_cell(table, "%.3f", cases[0].ns / (double)elements);
    bench_cell(table, "%.3f", cases[1].ns / (double)elements);
    bench_at_most(table, cases[0].ns / cases[1].ns, limit);
}

static void race(bench_table *table, const char *data, work ours, work other, double limit)
{
    static const char *const names[] = {
        [SB_SUM] = "sum", [SB_DOT] = "dot", [SB_VARIANCE] = "variance"};
    bench_case cases[] = {{.run = run_rows, .context = &ours},
                          {.run = run_rows, .context = &other}};
    bench_cell(table, "%s_%s", names[ours.operation], sb_type_name(ours.type));
    bench_cell(table, "%zu%s", ours.n, data);
    add_times(table, cases, ours.rows * ours.n, limit);
}

static void race_peer(bench_table *table, const char *data, work ours, plain_loop *peer,
                      double limit)
{
    work other = ours;
    other.peer = peer;
    race(table, data, ours, other, limit);
}

/* x and y, uniform in [-1, 1]. */
typedef struct {
    sb_type type;
    char *x;
    char *y;
} arrays;

static arrays new_arrays(sb_type type, size_t n)
{
    size_t size = sb_type_size(type);
    arrays a = {type, bench_alloc(n * size, 0), bench_alloc(n * size, 1)};
    rng r = {2026};
    input_fill(&r, type, INPUT_UNIT, n, a.x);
    input_fill(&r, type, INPUT_UNIT, n, a.y);
    return a;
}

static void free_arrays(arrays a)
{
    bench_free(a.x);
    bench_free(a.y);
}

static work work_on(const arrays *a, sb_reduction operation, size_t rows, size_t n)
{
    return (work){operation, a->type, rows, n, a->x, a->y, NULL, 0};
}

static plain_loop *vector_loop(const char *target)
{
    (void)target;
#ifdef HAVE_AVX2
    if (strcmp(target, "avx2") == 0)
        return vector_loop_avx2;
#endif
#ifdef HAVE_AVX512
    if (strcmp(target, "avx512") == 0)
        return vector_loop_avx512;
#endif
#ifdef HAVE_NEON
    if (strcmp(target, "neon") == 0)
        return vector_loop_neon;
#endif
    return NULL;
}

static void against_vector_loops(const char *target, const arrays *both)
{
    plain_loop *peer = vector_loop(target);
    bench_table *table =
        bench_table_open("call|n|ours|vector loop|" BENCH_VERDICT_COLUMNS,
                         "Against a plain vector loop on %s, ns an element", target);
    for (const arrays *a = both; peer != NULL && a < both + 2; a++) {
        bool f32 = a->type == SB_F32;
        for (int dot = 0; dot < 2; dot++) {
            sb_reduction operation = dot ? SB_DOT : SB_SUM;
            race_peer(table, "", work_on(a, operation, 1, CACHED), peer, f32 ? 2.3 : 4);
            race_peer(table, "", work_on(a, operation, 1, STREAMED), peer, f32 ? 1.4 : 1.6);
        }
    }
    bench_table_close(table);
}

/* Terms over the whole range of the type that cancel in pairs, half the array apart. */
static arrays new_cancelling(sb_type type)
{
    arrays a = new_arrays(type, CACHED);
    element_format format = element_format_of(type);
    size_t size = sb_type_size(type);
    rng r = {7};
    for (size_t i = 0; i < CACHED / 2; i++) {
        uint64_t bits = input_scaled(&r, type, format.bias - 24);
        element_store(size, a.x, i, bits);
        element_store(size, a.x, i + CACHED / 2, bits ^ format.sign);
        element_store(size, a.y, i + CACHED / 2, element_load(size, a.y, i));
    }
    return a;
}

static void against_scalar_loops(const char *target, const arrays *both)
{
    bench_table *table =
        bench_table_open("call|n|ours|scalar loop|" BENCH_VERDICT_COLUMNS,
                         "Against a plain scalar loop on %s, ns an element", target);
    for (const arrays *a = both; a < both + 2; a++) {
        arrays hard = new_cancelling(a->type);
        for (int dot = 0; dot < 2; dot++) {
            sb_reduction operation = dot ? SB_DOT : SB_SUM;
            race_peer(table, "", work_on(a, operation, 256, SHORT_ROW), scalar_loop, 1.5);
            race_peer(table, ", cancelling", work_on(&hard, operation, 1, CACHED), scalar_loop, 6);
        }
        free_arrays(hard);
    }
    bench_table_close(table);
}

static void against_our_sum(const char *target, const arrays *both)
{
    bench_table *table = bench_table_open("call|n|ours|our sum|" BENCH_VERDICT_COLUMNS,
                                          "Against our own sum on %s, ns an element", target);
    for (const arrays *a = both; a < both + 2; a++) {
        for (size_t n = 1024; n <= CACHED; n *= 64)
            race(table, "", work_on(a, SB_VARIANCE, 1, n), work_on(a, SB_SUM, 1, n), 3);
    }
    bench_table_close(table);
}

static void run_view(void *args)
{
    if (sb_reduce(args) != SB_OK) {
        fprintf(stderr, "%s\n", sb_last_error());
        exit(EXIT_FAILURE);
    }
}

/* One axis of a row-major matrix, beside one sum of all its elements. */
static void race_view(bench_table *table, const arrays *a, const char *name, sb_reduction operation,
                      const size_t *shape)
{
    ptrdiff_t n = (ptrdiff_t)shape[1];
    ptrdiff_t inner = (ptrdiff_t)shape[2];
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
        .result = bench_alloc(shape[0] * shape[1] * shape[2] * sizeof(double), 2),
        .result_strides = {operation == SB_CUMSUM ? n * inner : inner, inner, 1},
    };
    work whole = work_on(a, SB_SUM, 1, shape[0] * shape[1] * shape[2]);
    bench_case cases[] = {{.run = run_view, .context = &args},
                          {.run = run_rows, .context = &whole}};
    bench_cell(table, "%s_%s", name, sb_type_name(a->type));
    bench_cell(table, "%zu x %zu x %zu", shape[0], shape[1], shape[2]);
    add_times(table, cases, whole.n, 0);
    bench_free(args.result);
}

static void layouts(const char *target, const arrays *both)
{
    static const size_t shapes[][3] = {
        {256, 256, 1}, {1, 256, 256}, {4096, 4096, 1}, {1, 4096, 4096},
        {1, 32768, 2}, {1, 6500, 10}, {16384, 4, 1},   {1, 4, 16384},
    };
    bench_table *table =
        bench_table_open("operation|outer x n x inner|ours|one sum|" BENCH_VERDICT_COLUMNS,
                         "Along an axis on %s, ns an element", target);
    for (const arrays *a = both; a < both + 2; a++) {
        for (size_t s = 0; s < sizeof shapes / sizeof *shapes; s++)
            race_view(table, a, "sum", SB_SUM, shapes[s]);
        for (size_t s = 0; s < 2; s++) {
            race_view(table, a, "argmax", SB_ARGMAX, shapes[s]);
            race_view(table, a, "cumsum", SB_CUMSUM, shapes[s]);
        }
    }
    bench_table_close(table);
}

int main(int argc, char **argv)
{
    sb_set_threads(1);
    arrays both[] = {new_arrays(SB_F32, STREAMED), new_arrays(SB_F64, STREAMED)};
    const char *target;
    for (size_t t = 0; (target = bench_select_target(t)) != NULL; t++) {
        if (bench_wanted(argc, argv, "vector"))
            against_vector_loops(target, both);
        if (bench_wanted(argc, argv, "scalar"))
            against_scalar_loops(target, both);
        if (bench_wanted(argc, argv, "others"))
            against_our_sum(target, both);
        if (bench_wanted(argc, argv, "layouts"))
            layouts(target, both);
    }
    free_arrays(both[0]);
    free_arrays(both[1]);
    return 0;
}
