/* Matrix products beside OpenBLAS. Arguments pick tables: square, rows, decoding, layers, shapes,
 * threads, growth. */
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

/* A layer whose weights take turns, so that enough copies of them never stay in a cache. */
typedef struct {
    product p;
    char *weights;
    size_t copies, turn;
} layer;

static void take_next_weights(layer *l)
{
    l->p.b = l->weights + l->turn++ % l->copies * l->p.s.n * l->p.s.k * sb_type_size(l->p.s.type);
}

static void run_our_layer(void *context)
{
    layer *l = context;
    shape s = l->p.s;
    take_next_weights(l);
    sb_gemm_args args = sb_gemm_args_for(s.type, s.m, s.n, s.k);
    args.a = l->p.a;
    args.b = l->p.b;
    args.b_strides = (sb_matrix_strides){0, 1, (ptrdiff_t)s.k};
    args.y = l->p.c;
    if (sb_gemm(&args) != SB_OK)
        exit(EXIT_FAILURE);
}

static void run_openblas_layer(void *context)
{
    layer *l = context;
    take_next_weights(l);
    run_openblas(&l->p);
}

static layer layer_new(shape s, size_t bytes)
{
    size_t copies = 1 + bytes / (s.n * s.k * sb_type_size(s.type));
    layer l = {product_new(s), filled(s.type, copies * s.n * s.k, 1), copies, 0};
    bench_free(l.p.b);
    return l;
}

/* OpenBLAS runs in f32 throughout, so a half type at the speed of its bytes has twice the ratio. */
static void race_decoding(const char *place, size_t bytes, const shape *shapes)
{
    bench_table *table = bench_table_open(
        SHAPE_COLUMNS "samebits|OpenBLAS in f32|" BENCH_VERDICT_COLUMNS,
        "Decoding, with the weights %s: GFLOP/s on one thread of %s", place, sb_target());
    for (const shape *s = shapes; s->m > 0; s++) {
        const sb_type types[] = {SB_F32, SB_BF16, SB_F16, SB_F32};
        enum { PEER = 3 };
        layer layers[PEER + 1];
        bench_case cases[PEER + 1];
        for (size_t i = 0; i <= PEER; i++) {
            layers[i] = layer_new((shape){types[i], s->m, s->n, s->k, false, true, 0}, bytes);
            cases[i] =
                (bench_case){i == PEER ? run_openblas_layer : run_our_layer, &layers[i], NULL, 0};
        }
        bench_time(PEER + 1, cases, 0.5);
        for (size_t i = 0; i < PEER; i++) {
            add_shape(table, layers[i].p.s);
            bench_cell(table, "%.1f", gflops(*s, cases[i].ns));
            bench_cell(table, "%.1f", gflops(*s, cases[PEER].ns));
            bench_at_least(table, cases[PEER].ns / cases[i].ns, s->target * (i == 0 ? 1 : 2));
        }
        for (size_t i = 0; i <= PEER; i++) {
            layers[i].p.b = layers[i].weights;
            product_free(&layers[i].p);
        }
    }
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
static const shape DECODING[] = {
    {SB_F32, 1, 576, 576, false, true, 0.85},
    {SB_F32, 1, 1536, 576, false, true, 0.85},
    {SB_F32, 1, 576, 1536, false, true, 0.85},
    {SB_F32, 1, 49152, 576, false, true, 0.85},
    {SB_F32, 1, 2048, 2048, false, true, 0.85},
    {SB_F32, 4, 1536, 576, false, true, 0.85},
    {SB_F32, 8, 1536, 576, false, true, 0},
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
    {SB_F32, 4, 4, 4, false, false, 0.67},
    {SB_F64, 4, 4, 4, false, false, 0.67},
    {SB_F32, 3, 3, 3, false, true, 0},
    {SB_F32, 6, 6, 6, false, false, 0},
    {SB_F32, 8, 8, 8, false, false, 0},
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
    if (bench_wanted(argc, argv, "decoding")) {
        race_decoding("in memory", 256 << 20, DECODING);
        race_decoding("in cache where they fit", 0, DECODING);
    }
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
