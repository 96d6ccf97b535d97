/* Matrix products in sweep, fingerprint and bench. */
#include "command/family.h"

static const sb_product CHAIN = SB_PRODUCT_CHAIN, BLOCKED = SB_PRODUCT_BLOCKED,
                        EXACT = SB_PRODUCT_EXACT;

/* A dense product with a bias, on fresh inputs. */
static sb_gemm_args new_product(probe *p, const array_kernel *kernel, input_kind kind, size_t m,
                                size_t n, size_t k)
{
    sb_type type = kernel->type;
    sb_gemm_args g = {.struct_size = sizeof g,
                      .type = type,
                      .batch = 1,
                      .m = m,
                      .n = n,
                      .k = k,
                      .alpha = 0.3,
                      .beta = -1.25,
                      .a_strides = {0, (ptrdiff_t)k, 1},
                      .b_strides = {0, (ptrdiff_t)n, 1},
                      .c_strides = {0, 0, 1},
                      .y_strides = {0, (ptrdiff_t)n, 1},
                      .product = *(const sb_product *)kernel->data};
    g.a = probe_inputs(p, type, kind, m * k);
    g.b = probe_inputs(p, type, kind, k * n);
    g.c = probe_inputs(p, type, kind, n);
    g.y = probe_alloc(p, m * n, sb_type_size(type));
    return g;
}

/* A copy of a dense matrix with other positive strides, among so many zeros. */
static void *rearranged(probe *p, sb_type type, size_t rows, size_t columns, const void *dense,
                        sb_matrix_strides strides, size_t elements)
{
    size_t size = sb_type_size(type);
    void *copy = probe_alloc(p, elements, size);
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < columns; j++)
            element_store(size, copy, i * (size_t)strides.row + j * (size_t)strides.column,
                          element_load(size, dense, i * columns + j));
    return copy;
}

/* Runs a variation of a product whose result is in place, and compares their first m rows. */
static void compare(probe *p, const char *check, const sb_gemm_args *done, sb_gemm_args variation,
                    size_t m)
{
    variation.y = probe_alloc(p, done->m * done->n, sb_type_size(done->type));
    if (probe_ok(p, sb_gemm(&variation)))
        probe_compare(p, check, done->type, m * done->n, done->y, variation.y, "%zu x %zu x %zu",
                      done->m, done->n, done->k);
}

static void check_batches(probe *p, const sb_gemm_args *g)
{
    sb_gemm_args fewer = *g;
    for (fewer.m = 1; fewer.m < g->m; fewer.m *= 4)
        compare(p, "batch", g, fewer, fewer.m);

    /* Each column as a product of its own. */
    sb_gemm_args columns = *g;
    columns.batch = g->n;
    columns.n = 1;
    columns.b_strides.batch = columns.c_strides.batch = columns.y_strides.batch = 1;
    compare(p, "batch", g, columns, g->m);
}

static void check_layouts(probe *p, const sb_gemm_args *g)
{
    sb_gemm_args other = *g;
    other.b_strides = (sb_matrix_strides){0, 1, (ptrdiff_t)g->k + 1};
    other.b = rearranged(p, g->type, g->k, g->n, g->b, other.b_strides, g->n * (g->k + 1));
    compare(p, "layout", g, other, g->m);
    other.a_strides = (sb_matrix_strides){0, 1, (ptrdiff_t)g->m};
    other.a = rearranged(p, g->type, g->m, g->k, g->a, other.a_strides, g->m * g->k);
    compare(p, "layout", g, other, g->m);
    other.m = 1;
    compare(p, "layout", g, other, 1);
}

/* Zeros after the last step, and unless the product is blocked, one after each. */
static void check_padding(probe *p, const sb_gemm_args *g)
{
    sb_gemm_args padded = *g;
    ptrdiff_t spread = g->product == BLOCKED ? 1 : 2;
    padded.k = 2 * g->k + probe_below(p, 9);
    padded.a_strides.row = (ptrdiff_t)padded.k;
    padded.a = rearranged(p, g->type, g->m, g->k, g->a,
                          (sb_matrix_strides){0, (ptrdiff_t)padded.k, spread}, g->m * padded.k);
    padded.b = rearranged(p, g->type, g->k, g->n, g->b,
                          (sb_matrix_strides){0, spread * (ptrdiff_t)g->n, 1}, padded.k * g->n);
    compare(p, "padding", g, padded, g->m);
}

static void check_order(probe *p, const sb_gemm_args *g)
{
    size_t size = sb_type_size(g->type);
    sb_gemm_args backwards = *g;
    backwards.a = (const char *)g->a + (g->k - 1) * size;
    backwards.b = (const char *)g->b + (g->k - 1) * g->n * size;
    backwards.a_strides.column = -1;
    backwards.b_strides.row = -(ptrdiff_t)g->n;
    compare(p, "order", g, backwards, g->m);
}

static void sweep_gemm(probe *p, const array_kernel *kernel)
{
    static const size_t shapes[][3] = {{1, 1, 1},    {2, 17, 3},   {7, 65, 8},  {13, 16, 33},
                                       {5, 200, 36}, {27, 33, 70}, {6, 20, 520}};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        input_kind kind = shapes[i][2] <= 8 ? INPUT_ANY : INPUT_UNIT;
        sb_gemm_args g = new_product(p, kernel, kind, shapes[i][0], shapes[i][1], shapes[i][2]);
        if (!probe_ok(p, sb_gemm(&g)))
            return;
        check_batches(p, &g);
        check_layouts(p, &g);
        check_padding(p, &g);
        if (g.product == EXACT)
            check_order(p, &g);
    }
}

static void record_product(probe *p, sb_gemm_args g)
{
    if (probe_ok(p, sb_gemm(&g)))
        probe_record(p, g.type, g.m * g.n, g.y);
}

/* The last is large enough for threads. */
static void record_gemm(probe *p, const array_kernel *kernel)
{
    record_product(p, new_product(p, kernel, INPUT_ANY, 9, 35, 3));
    sb_gemm_args transposed = new_product(p, kernel, INPUT_UNIT, 2, 70, 512);
    transposed.b_strides = (sb_matrix_strides){0, 1, 512};
    transposed.beta = 0;
    record_product(p, transposed);
    record_product(p, new_product(p, kernel, INPUT_UNIT, 3, 150, 70));
    record_product(p, new_product(p, kernel, INPUT_UNIT, 26, 130, 270));
    if (kernel->data == &BLOCKED)
        record_product(p, new_product(p, kernel, INPUT_UNIT, 2, 17, 8300));
}

static void run_gemm(void *args)
{
    (void)sb_gemm(args);
}

/* With rows innermost, which suits caches and compilers best. */
#define PLAIN_PRODUCT(name, real)                                                                  \
    static void name(void *args)                                                                   \
    {                                                                                              \
        const sb_gemm_args *g = args;                                                              \
        const real *a = g->a;                                                                      \
        const real *b = g->b;                                                                      \
        real *y = g->y;                                                                            \
        for (size_t i = 0; i < g->m; i++) {                                                        \
            memcpy(y + i * g->n, g->c, g->n * sizeof *y);                                          \
            for (size_t step = 0; step < g->k; step++)                                             \
                for (size_t j = 0; j < g->n; j++)                                                  \
                    y[i * g->n + j] += a[i * g->k + step] * b[step * g->n + j];                    \
        }                                                                                          \
    }
PLAIN_PRODUCT(run_plain_f32, float)
PLAIN_PRODUCT(run_plain_f64, double)

static void bench_gemm(probe *p, const array_kernel *kernel)
{
    static const size_t shapes[][3] = {{1, 768, 768}, {128, 128, 128}};
    static void (*const plain[])(void *) = {[SB_F32] = run_plain_f32, [SB_F64] = run_plain_f64};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        sb_gemm_args g =
            new_product(p, kernel, INPUT_UNIT, shapes[i][0], shapes[i][1], shapes[i][2]);
        g.alpha = g.beta = 1;
        size_t bytes = (g.m * g.k + g.k * g.n + g.n + g.m * g.n) * sb_type_size(g.type);
        timed_case timed = {g.m * g.n * g.k, bytes, run_gemm, plain[g.type], &g};
        probe_time_product(p, &timed, "%zux%zux%zu", g.m, g.n, g.k);
    }
}

const array_kernel linalg_family[] = {
    {"gemm_f32", SB_RECIPE, SB_F32, sweep_gemm, record_gemm, bench_gemm, &CHAIN},
    {"gemm_f64", SB_RECIPE, SB_F64, sweep_gemm, record_gemm, bench_gemm, &CHAIN},
    {"gemm_f16", SB_RECIPE, SB_F16, sweep_gemm, record_gemm, bench_gemm, &CHAIN},
    {"gemm_bf16", SB_RECIPE, SB_BF16, sweep_gemm, record_gemm, bench_gemm, &CHAIN},
    {"gemm_blocked_f32", SB_RECIPE, SB_F32, sweep_gemm, record_gemm, bench_gemm, &BLOCKED},
    {"gemm_blocked_f64", SB_RECIPE, SB_F64, sweep_gemm, record_gemm, bench_gemm, &BLOCKED},
    {"gemm_blocked_f16", SB_RECIPE, SB_F16, sweep_gemm, record_gemm, bench_gemm, &BLOCKED},
    {"gemm_blocked_bf16", SB_RECIPE, SB_BF16, sweep_gemm, record_gemm, bench_gemm, &BLOCKED},
    {"gemm_exact_f32", SB_CORRECTLY_ROUNDED, SB_F32, sweep_gemm, record_gemm, bench_gemm, &EXACT},
    {"gemm_exact_f64", SB_CORRECTLY_ROUNDED, SB_F64, sweep_gemm, record_gemm, bench_gemm, &EXACT},
    {"gemm_exact_f16", SB_CORRECTLY_ROUNDED, SB_F16, sweep_gemm, record_gemm, bench_gemm, &EXACT},
    {"gemm_exact_bf16", SB_CORRECTLY_ROUNDED, SB_BF16, sweep_gemm, record_gemm, bench_gemm, &EXACT},
    {0},
};
