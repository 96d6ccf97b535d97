/* The blocked and the exact product beside OpenBLAS. Arguments pick tables: blocked, exact, error.
 */
#include "operands.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    product *arrays;
    sb_product kind;
} other_product;

static void run_other(void *context)
{
    const other_product *o = context;
    const product *p = o->arrays;
    sb_gemm_args g = sb_gemm_args_for(p->s.type, p->s.m, p->s.n, p->s.k);
    g.product = o->kind;
    g.a = p->a;
    g.b = p->b;
    g.y = p->c;
    if (p->s.transposed_b)
        g.b_strides = (sb_matrix_strides){0, 1, p->ldb};
    if (sb_gemm(&g) != SB_OK) {
        (void)fprintf(stderr, "%s\n", sb_last_error());
        exit(EXIT_FAILURE);
    }
}

/* Adds our time, OpenBLAS's, and their ratio. */
static void race_other(bench_table *table, product *p, sb_product kind, double limit)
{
    bench_case cases[] = {{.run = run_other, .context = &(other_product){p, kind}},
                          {.run = run_openblas, .context = p}};
    bench_time(2, cases, 1);
    bench_cell(table, "%.3f", cases[0].ns / 1e6);
    bench_cell(table, "%.3f", cases[1].ns / 1e6);
    bench_at_most(table, cases[0].ns / cases[1].ns, limit);
}

static void race_blocked(const shape *shapes)
{
    bench_table *table = bench_table_open(SHAPE_COLUMNS "samebits|OpenBLAS|" BENCH_VERDICT_COLUMNS,
                                          "The blocked product: ms on one thread, %s", sb_target());
    for (const shape *s = shapes; s->m > 0; s++) {
        product p = product_new(*s);
        add_shape(table, *s);
        race_other(table, &p, SB_PRODUCT_BLOCKED, s->target);
        product_free(&p);
    }
    bench_table_close(table);
}

typedef enum { NORMAL, POSITIVE, INTEGER, SPARSE, IN_BF16 } data_kind;
static const char *const DATA_NAMES[] = {"normal", "positive", "integer", "sparse", "bf16"};

static double uniform(rng *r)
{
    return (double)((rng_next(r) >> 11) + 1) * 0x1p-53;
}

static void fill_with(data_kind kind, sb_type type, size_t n, void *x, rng *r)
{
    for (size_t i = 0; i < n; i++) {
        double u = uniform(r);
        double normal = sqrt(-2 * log(uniform(r))) * cos(2 * acos(-1) * u);
        const double values[] = {normal, u, rint(4 * normal), rng_below(r, 100) == 0 ? normal : 0,
                                 element_to_double(SB_BF16, element_from_double(SB_BF16, normal))};
        element_store(sb_type_size(type), x, i, element_from_double(type, values[kind]));
    }
}

static product product_with(data_kind kind, shape s)
{
    product p = product_new(s);
    rng r = {s.k};
    fill_with(kind, s.type, s.m * s.k, p.a, &r);
    fill_with(kind, s.type, s.k * s.n, p.b, &r);
    return p;
}

static void race_exact(void)
{
    bench_table *table =
        bench_table_open("data|samebits|OpenBLAS's sgemm|" BENCH_VERDICT_COLUMNS,
                         "The exact f32 product, 1,024 cubed: ms on one thread, %s", sb_target());
    for (data_kind kind = NORMAL; kind <= IN_BF16; kind++) {
        product p = product_with(kind, (shape){SB_F32, 1024, 1024, 1024, false, false, 0});
        bench_cell(table, "%s", DATA_NAMES[kind]);
        race_other(table, &p, SB_PRODUCT_EXACT, kind <= POSITIVE ? 2.5 : 10);
        product_free(&p);
    }
    bench_table_close(table);
}

static double distance(const product *p, const void *exact)
{
    double sum = 0;
    size_t size = sb_type_size(p->s.type);
    for (size_t i = 0; i < p->s.m * p->s.n; i++)
        sum += pow(element_to_double(p->s.type, element_load(size, p->c, i)) -
                       element_to_double(p->s.type, element_load(size, exact, i)),
                   2);
    return sqrt(sum);
}

/* The blocked product's RMS distance from the exact one, over OpenBLAS's. */
static double error_ratio(data_kind kind, sb_type type, size_t k)
{
    size_t side = k <= 10000 ? 48 : 24;
    product p = product_with(kind, (shape){type, side, side, k, false, false, 0});
    void *exact = bench_alloc(side * side * sb_type_size(type), 3);
    run_other(&(other_product){&p, SB_PRODUCT_EXACT});
    memcpy(exact, p.c, side * side * sb_type_size(type));
    run_other(&(other_product){&p, SB_PRODUCT_BLOCKED});
    double ours = distance(&p, exact);
    run_openblas(&p);
    double theirs = distance(&p, exact);
    bench_free(exact);
    product_free(&p);
    return ours == theirs ? 1 : ours / theirs;
}

/* Every k up to 600, which covers the first ends of both libraries' blocks; then steps of a third.
 */
static size_t next_depth(size_t k, size_t end)
{
    return k < 600 || k == end ? k + 1 : k + k / 3 < end ? k + k / 3 : end;
}

static void compare_errors(void)
{
    static const size_t ends[] = {128, 600, 10000, 1000000};
    bench_table *table = bench_table_open("type|data|k up to|worst k|" BENCH_VERDICT_COLUMNS,
                                          "The blocked product's RMS error over OpenBLAS's");
    for (size_t row = 0, k = 1; row < 16; row++) {
        sb_type type = row < 8 ? SB_F32 : SB_F64;
        data_kind kind = row / 4 % 2 ? POSITIVE : NORMAL;
        size_t end = ends[row % 4];
        size_t worst_k = 0;
        double worst = 0;
        for (k = row % 4 == 0 ? 1 : k; k <= end; k = next_depth(k, end)) {
            double ratio = error_ratio(kind, type, k);
            worst_k = ratio > worst ? k : worst_k;
            worst = fmax(worst, ratio);
        }
        bench_cell(table, "%s", sb_type_name(type));
        bench_cell(table, "%s", DATA_NAMES[kind]);
        bench_cell(table, "%zu", end);
        bench_cell(table, "%zu", worst_k);
        bench_at_most(table, worst, 1.5);
    }
    bench_table_close(table);
}

/* clang-format off */
/* A target is the most that our time may be over OpenBLAS's. */
static const shape BLOCKED[] = {
    {SB_F32, 1000, 1000, 1000, false, false, 1.1},
    {SB_F64, 1000, 1000, 1000, false, false, 1.1},
    {SB_F32, 1, 1000, 1000, false, false, 0},
    {SB_F32, 1, 1000, 1000, false, true, 0},
    {SB_F32, 256, 256, 20000, false, false, 0},
    {0},
};
/* clang-format on */

int main(int argc, char **argv)
{
    set_up_rivals(argv);
    if (bench_wanted(argc, argv, "blocked"))
        race_blocked(BLOCKED);
    if (bench_wanted(argc, argv, "exact"))
        race_exact();
    if (bench_wanted(argc, argv, "error"))
        compare_errors();
    return 0;
}
