/* Matrix products beside OpenBLAS. Arguments pick tables: square, rows, layers, shapes, threads,
 * growth. */
#include "operands.h"

#include <stdio.h>
#include <stdlib.h>

static void run_ours(void *context)
{
    const product *p = context;
    sb_transpose ta = p->s.transposed_a ? SB_TRANSPOSE : SB_NO_TRANSPOSE;
    sb_transpose tb = p->s.transposed_b ? SB_TRANSPOSE : SB_NO_TRANSPOSE;
    ptrdiff_t ldc = (ptrdiff_t)p->s.n;
    sb_status status = p->s.type == SB_F32 ? sb_gemm_f32(ta, tb, p->s.m, p->s.n, p->s.k, 1, p->a,
                                                         p->lda, p->b, p->ldb, 0, p->c, ldc)
                                           : sb_gemm_f64(ta, tb, p->s.m, p->s.n, p->s.k, 1, p->a,
                                                         p->lda, p->b, p->ldb, 0, p->c, ldc);
    if (status != SB_OK) {
        (void)fprintf(stderr, "%s\n", sb_last_error());
        exit(EXIT_FAILURE);
    }
}

static double gflops(shape s, double ns)
{
    return 2.0 * (double)(s.m * s.n * s.k) / ns;
}

/* Times two cases on a fresh product of this shape, and adds its row. */
static void add_race(bench_table *table, shape s, bench_case first, bench_case second)
{
    product p = product_new(s);
    bench_case cases[] = {first, second};
    cases[0].context = cases[1].context = &p;
    bench_time(2, cases, s.target > 0 ? 1.0 : 0.2);
    add_shape(table, s);
    bench_cell(table, "%.1f", gflops(s, cases[0].ns));
    bench_cell(table, "%.1f", gflops(s, cases[1].ns));
    bench_at_least(table, cases[1].ns / cases[0].ns, s.target);
    product_free(&p);
}

static void race_openblas(const char *title, const shape *shapes)
{
    bench_table *table =
        bench_table_open(SHAPE_COLUMNS "samebits|OpenBLAS|" BENCH_VERDICT_COLUMNS,
                         "%s: GFLOP/s on one thread, %s against OpenBLAS's %s kernels", title,
                         sb_target(), openblas_get_corename());
    for (const shape *s = shapes; s->m > 0; s++)
        add_race(table, *s, (bench_case){.run = run_ours}, (bench_case){.run = run_openblas});
    bench_table_close(table);
}

static void use_one_thread(void *unused)
{
    (void)unused;
    (void)sb_set_threads(1);
}

static void use_two_threads(void *unused)
{
    (void)unused;
    (void)sb_set_threads(2);
}

static void race_threads(const shape *shapes)
{
    bench_table *table = bench_table_open(SHAPE_COLUMNS "two threads|one|" BENCH_VERDICT_COLUMNS,
                                          "Threads: GFLOP/s on %s", sb_target());
    for (const shape *s = shapes; s->m > 0; s++)
        add_race(table, *s, (bench_case){.run = run_ours, .prepare = use_two_threads},
                 (bench_case){.run = run_ours, .prepare = use_one_thread});
    bench_table_close(table);
}

typedef struct {
    size_t n;
    float *x, *y;
} map;

static void run_map(void *context)
{
    const map *m = context;
    sb_exp_f32(m->n, m->x, m->y);
}

static void race_threads_on_maps(void)
{
    bench_table *table = bench_table_open("elements|two threads|one|" BENCH_VERDICT_COLUMNS,
                                          "Threads: sb_exp_f32, ns per element on %s", sb_target());
    for (size_t n = 1 << 16; n <= 1 << 24; n <<= 4) {
        map m = {n, filled(SB_F32, n, 0), filled(SB_F32, n, 1)};
        bench_case cases[] = {{run_map, &m, use_two_threads, 0}, {run_map, &m, use_one_thread, 0}};
        bench_time(2, cases, 0.2);
        bench_cell(table, "%zu", n);
        bench_cell(table, "%.2f", cases[0].ns / (double)n);
        bench_cell(table, "%.2f", cases[1].ns / (double)n);
        bench_at_least(table, cases[1].ns / cases[0].ns, 0);
        bench_free(m.x);
        bench_free(m.y);
    }
    bench_table_close(table);
}

/* clang-format off */
static const shape SQUARE[] = {
    {SB_F32, 256, 256, 256, false, false, 0.85},
    {SB_F32, 1024, 1024, 1024, false, false, 0.953},
    {SB_F32, 2048, 2048, 2048, false, false, 0.85},
    {SB_F64, 256, 256, 256, false, false, 0.85},
    {SB_F64, 1024, 1024, 1024, false, false, 0.85},
    {0},
};
static const shape FEW_ROWS[] = {
    {SB_F32, 1, 3072, 768, false, false, 0.8},
    {SB_F32, 4, 3072, 768, false, false, 0.8},
    {SB_F32, 16, 3072, 768, false, false, 0.8},
    {SB_F32, 1, 3072, 768, false, true, 0.55},
    {SB_F32, 4, 3072, 768, false, true, 0.55},
    {SB_F32, 16, 3072, 768, false, true, 0.55},
    {0},
};
static const shape LAYERS[] = {
    {SB_F32, 1, 768, 3072, false, false, 0},
    {SB_F32, 8, 768, 3072, false, false, 0},
    {SB_F32, 32, 2304, 768, false, false, 0},
    {SB_F32, 128, 768, 3072, false, false, 0},
    {SB_F32, 1024, 2304, 768, false, false, 0},
    {SB_F32, 1, 50257, 768, false, true, 0},
    {SB_F32, 8, 50257, 768, false, true, 0},
    {SB_F32, 1, 4096, 1024, false, true, 0},
    {SB_F32, 32, 1536, 384, false, true, 0},
    {SB_F32, 128, 3072, 768, false, true, 0},
    {0},
};
static const shape OTHER_SHAPES[] = {
    {SB_F32, 4, 4, 4, false, false, 0},
    {SB_F32, 32, 32, 32, false, false, 0},
    {SB_F32, 64, 512, 64, false, true, 0},
    {SB_F32, 64, 64, 512, false, false, 0},
    {SB_F32, 1, 128, 64, false, true, 0},
    {SB_F32, 16, 1024, 256, false, true, 0},
    {SB_F32, 100, 100, 100, false, false, 0},
    {SB_F32, 1000, 10, 500, false, false, 0},
    {SB_F32, 768, 768, 512, true, false, 0},
    {SB_F32, 1024, 1024, 16, false, false, 0},
    {0},
};
static const shape SHARED[] = {
    {SB_F32, 1024, 1024, 1024, false, false, 1.7},
    {SB_F32, 2048, 2048, 2048, false, false, 1.7},
    {SB_F32, 128, 128, 128, false, false, 0},
    {SB_F32, 1, 768, 768, false, false, 0},
    {SB_F32, 1, 3072, 768, false, false, 0},
    {SB_F32, 1, 3072, 768, false, true, 0},
    {0},
};
/* Ten times the work of the cases with targets. */
static const shape GROWTH[] = {
    {SB_F32, 10240, 1024, 1024, false, false, 0},
    {SB_F32, 1024, 10240, 1024, false, false, 0},
    {SB_F32, 1024, 1024, 10240, false, false, 0},
    {SB_F32, 4, 30720, 768, false, false, 0},
    {0},
};
/* clang-format on */

int main(int argc, char **argv)
{
    set_up_rivals(argv);
    if (bench_wanted(argc, argv, "square"))
        race_openblas("Square products", SQUARE);
    if (bench_wanted(argc, argv, "rows"))
        race_openblas("Few rows", FEW_ROWS);
    if (bench_wanted(argc, argv, "layers"))
        race_openblas("Layers of language models", LAYERS);
    if (bench_wanted(argc, argv, "shapes"))
        race_openblas("Other shapes", OTHER_SHAPES);
    if (bench_wanted(argc, argv, "growth"))
        race_openblas("Ten times the work", GROWTH);
    if (bench_wanted(argc, argv, "threads")) {
        race_threads(SHARED);
        race_threads_on_maps();
    }
    return 0;
}
