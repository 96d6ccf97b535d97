/* Sums and their relatives. */
#include "command/family.h"

enum { TILE_WIDTH = 19, THREADED = 140000 };

static sb_reduction operation_of(const array_kernel *kernel)
{
    return *(const sb_reduction *)kernel->data;
}

static bool gives_index(const array_kernel *kernel)
{
    return operation_of(kernel) == SB_ARGMIN || operation_of(kernel) == SB_ARGMAX;
}

static int result_type(const array_kernel *kernel)
{
    return gives_index(kernel) ? PROBE_U64 : (int)kernel->type;
}

static size_t results_per_line(const array_kernel *kernel, size_t n)
{
    return operation_of(kernel) == SB_CUMSUM ? n : 1;
}

/* The lines of a matrix, as its rows or as its columns. Results come line by line either way. */
static sb_reduce_args matrix_args(probe *p, const array_kernel *kernel, size_t lines, size_t n,
                                  bool columns, const void *x, const void *y)
{
    ptrdiff_t across = columns ? 1 : (ptrdiff_t)n;
    ptrdiff_t along = columns ? (ptrdiff_t)lines : 1;
    size_t results = results_per_line(kernel, n);
    return (sb_reduce_args){
        .struct_size = sizeof(sb_reduce_args),
        .operation = operation_of(kernel),
        .type = kernel->type,
        .result_type = kernel->type,
        .outer = lines,
        .n = n,
        .inner = 1,
        .x = x,
        .x_strides = {across, along, 0},
        .y = y,
        .y_strides = {across, along, 0},
        .result = probe_alloc(p, lines * results, sizeof(uint64_t)),
        .result_strides = {(ptrdiff_t)results, 1, 0},
        .correction = 1,
    };
}

static void *results_of(probe *p, sb_reduce_args args)
{
    probe_ok(p, sb_reduce(&args));
    return args.result;
}

/* One line and its result. */
typedef struct {
    const array_kernel *kernel;
    size_t n;
    const char *x;
    const char *y;
    const void *result;
} line;

/* Puts element i at places[i] in an array of zeros. */
static void *scatter(probe *p, const line *l, const void *from, const uint64_t *places,
                     size_t length)
{
    size_t size = sb_type_size(l->kernel->type);
    void *to = probe_alloc(p, length, size);
    for (size_t i = 0; i < l->n; i++)
        element_store(size, to, places[i], element_load(size, from, i));
    return to;
}

/* Shuffles the line into `length` places; any left over are zero. */
static void check_scattered(probe *p, const line *l, const char *check, size_t length)
{
    uint64_t *places = probe_alloc(p, length, sizeof *places);
    for (size_t i = 0; i < length; i++)
        places[i] = i;
    probe_shuffle(p, sizeof *places, length, places);
    void *x = scatter(p, l, l->x, places, length);
    void *y = scatter(p, l, l->y, places, length);
    void *got = results_of(p, matrix_args(p, l->kernel, 1, length, false, x, y));
    probe_compare(p, check, result_type(l->kernel), 1, l->result, got, "length %zu in %zu", l->n,
                  length);
}

static void add_chunk(probe *p, const line *l, sb_accumulator *to, size_t begin, size_t end)
{
    sb_type type = l->kernel->type;
    size_t at = begin * sb_type_size(type);
    if (operation_of(l->kernel) == SB_DOT)
        probe_ok(p, sb_accumulator_add_products(to, type, end - begin, l->x + at, 1, l->y + at, 1));
    else
        probe_ok(p, sb_accumulator_add(to, type, end - begin, l->x + at, 1));
}

/* The end of the line goes to one accumulator, and joins the start by way of its saved form. */
static void check_split(probe *p, const line *l)
{
    sb_reduction operation = operation_of(l->kernel);
    sb_accumulator_kind kind = operation == SB_DOT ? SB_ACCUMULATE_DOT : SB_ACCUMULATE_MOMENTS;
    sb_accumulator *start = NULL;
    sb_accumulator *end = NULL;
    if (probe_ok(p, sb_accumulator_new(kind, &start)) &&
        probe_ok(p, sb_accumulator_new(kind, &end))) {
        size_t split = probe_below(p, l->n + 1);
        unsigned char form[SB_ACCUMULATOR_MAX_SAVED];
        size_t length = 0;
        uint64_t got = 0;
        add_chunk(p, l, start, 0, split);
        add_chunk(p, l, end, split, l->n);
        probe_ok(p, sb_accumulator_save(end, sizeof form, form, &length));
        probe_ok(p, sb_accumulator_load(end, length, form, NULL));
        probe_ok(p, sb_accumulator_merge(end, start));
        probe_ok(p, sb_accumulator_result(end, operation, 1, l->kernel->type, &got));
        probe_compare(p, "split", result_type(l->kernel), 1, l->result, &got, "length %zu at %zu",
                      l->n, split);
    }
    sb_accumulator_free(start);
    sb_accumulator_free(end);
}

/* The line as one column among others. */
static void check_column(probe *p, const line *l)
{
    size_t width = 2 + probe_below(p, l->n < 100 ? TILE_WIDTH : 4);
    size_t column = probe_below(p, width);
    uint64_t *places = probe_alloc(p, l->n, sizeof *places);
    for (size_t i = 0; i < l->n; i++)
        places[i] = i * width + column;
    void *x = scatter(p, l, l->x, places, l->n * width);
    void *y = scatter(p, l, l->y, places, l->n * width);
    char *got = results_of(p, matrix_args(p, l->kernel, width, l->n, true, x, y));
    size_t results = results_per_line(l->kernel, l->n);
    size_t size = gives_index(l->kernel) ? sizeof(int64_t) : sb_type_size(l->kernel->type);
    probe_compare(p, "layout", result_type(l->kernel), results, l->result,
                  got + column * results * size, "length %zu as column %zu of %zu", l->n, column,
                  width);
}

static void sweep_reduction(probe *p, const array_kernel *kernel)
{
    sb_reduction operation = operation_of(kernel);
    for (size_t n = 1; n != 0; n = probe_next_length(p, n)) {
        input_kind kind = (input_kind)probe_below(p, INPUT_ANY + 1);
        line l = {.kernel = kernel, .n = n, .x = probe_inputs(p, kernel->type, kind, n)};
        l.y = probe_inputs(p, kernel->type, kind, n);
        l.result = results_of(p, matrix_args(p, kernel, 1, n, false, l.x, l.y));
        check_column(p, &l);
        if (operation <= SB_MAX)
            check_scattered(p, &l, "order", n);
        if (operation <= SB_NORM && operation != SB_MEAN)
            check_scattered(p, &l, "padding", n + 1 + probe_below(p, 70));
        if (operation <= SB_STD)
            check_split(p, &l);
    }
}

static void record_matrix(probe *p, const array_kernel *kernel, size_t lines, size_t n,
                          bool columns, const void *x, const void *y)
{
    void *results = results_of(p, matrix_args(p, kernel, lines, n, columns, x, y));
    probe_record(p, result_type(kernel), lines * results_per_line(kernel, n), results);
}

static void record_reduction(probe *p, const array_kernel *kernel)
{
    static const size_t lengths[] = {1, 2, 3, 8, 33, 300};
    for (int kind = INPUT_UNIT; kind <= INPUT_ANY; kind++) {
        char *x = probe_inputs(p, kernel->type, (input_kind)kind, TILE_WIDTH * 300 + 1);
        for (size_t k = 0; k < sizeof lengths / sizeof *lengths; k++)
            record_matrix(p, kernel, TILE_WIDTH, lengths[k], k % 2 == 0, x,
                          x + sb_type_size(kernel->type));
    }
    char *x = probe_inputs(p, kernel->type, INPUT_UNIT, THREADED + 1);
    char *y = x + sb_type_size(kernel->type);
    record_matrix(p, kernel, 1, THREADED, false, x, y);
    record_matrix(p, kernel, 100, THREADED / 100, false, x, y);
}

static void run_reduction(void *args)
{
    (void)sb_reduce(args);
}

/* One line, or columns. Each column's sum grows in its result, so that the rows are read in order.
 */
#define PLAIN_SUM(name, real)                                                                      \
    static void name(void *context)                                                                \
    {                                                                                              \
        const sb_reduce_args *args = context;                                                      \
        const real *x = args->x;                                                                   \
        const real *y = args->operation == SB_DOT ? args->y : x;                                   \
        real *sums = args->result;                                                                 \
        if (args->outer > 1) {                                                                     \
            memset(sums, 0, args->outer * sizeof *sums);                                           \
            for (size_t i = 0; i < args->n; i++)                                                   \
                for (size_t j = 0; j < args->outer; j++)                                           \
                    sums[j] += x[i * args->outer + j];                                             \
            return;                                                                                \
        }                                                                                          \
        real sum = 0;                                                                              \
        for (size_t i = 0; i < args->n; i++)                                                       \
            sum += args->operation == SB_SUM ? x[i] : x[i] * y[i];                                 \
        *sums = sum;                                                                               \
    }
PLAIN_SUM(run_plain_f32, float)
PLAIN_SUM(run_plain_f64, double)

static void bench_reduction(probe *p, const array_kernel *kernel)
{
    enum { SIDE = 256, N = SIDE * SIDE };
    static void (*const plain[])(void *) = {[SB_F32] = run_plain_f32, [SB_F64] = run_plain_f64};
    sb_reduction operation = operation_of(kernel);
    void *x = probe_inputs(p, kernel->type, INPUT_UNIT, N);
    void *y = probe_inputs(p, kernel->type, INPUT_UNIT, N);
    size_t arrays = operation == SB_DOT || operation == SB_CUMSUM ? 2 : 1;
    bool is_sum = operation == SB_SUM || operation == SB_DOT || operation == SB_SUM_SQUARES;
    sb_reduce_args args = matrix_args(p, kernel, 1, N, false, x, y);
    timed_case timed = {N, arrays * N * sb_type_size(kernel->type), run_reduction,
                        is_sum ? plain[kernel->type] : NULL, &args};
    (operation == SB_DOT ? probe_time_product : probe_time)(p, &timed, "%d", N);
    if (operation == SB_SUM) {
        args = matrix_args(p, kernel, SIDE, SIDE, true, x, y);
        probe_time(p, &timed, "%d columns", SIDE);
    }
    args = matrix_args(p, kernel, 1, N, false, x, y);
    probe_time_crossover(p, run_reduction, &args, &args.n);
}

#define KERNEL(name, type, operation)                                                              \
    {                                                                                              \
        name, SB_CORRECTLY_ROUNDED, type, sweep_reduction, record_reduction, bench_reduction,      \
            &(const sb_reduction)                                                                  \
        {                                                                                          \
            operation                                                                              \
        }                                                                                          \
    }
#define IN_EACH_TYPE(name, operation)                                                              \
    KERNEL(name "_f32", SB_F32, operation), KERNEL(name "_f64", SB_F64, operation),                \
        KERNEL(name "_f16", SB_F16, operation), KERNEL(name "_bf16", SB_BF16, operation)

const array_kernel reduce_family[] = {
    IN_EACH_TYPE("sum", SB_SUM),
    IN_EACH_TYPE("mean", SB_MEAN),
    IN_EACH_TYPE("dot", SB_DOT),
    IN_EACH_TYPE("sum_squares", SB_SUM_SQUARES),
    IN_EACH_TYPE("norm", SB_NORM),
    IN_EACH_TYPE("variance", SB_VARIANCE),
    IN_EACH_TYPE("std", SB_STD),
    IN_EACH_TYPE("min", SB_MIN),
    IN_EACH_TYPE("max", SB_MAX),
    IN_EACH_TYPE("argmin", SB_ARGMIN),
    IN_EACH_TYPE("argmax", SB_ARGMAX),
    IN_EACH_TYPE("cumsum", SB_CUMSUM),
    {0},
};
