/* Reductions along an axis, and at ten times the size. */
#include "work.h"

#include <string.h>
#include <sys/resource.h>

/* One axis of a row-major matrix, beside one sum of all its elements. */
static void race_view(bench_table *table, const arrays *a, const char *name, sb_reduction operation,
                      const size_t *shape)
{
    sb_reduce_args args = new_view(a, operation, shape);
    work whole = work_on(a, SB_SUM, 1, shape[0] * shape[1] * shape[2]);
    bench_case cases[] = {{.run = run_view, .context = &args},
                          {.run = run_rows, .context = &whole}};
    bench_cell(table, "%s, %s", name, sb_type_name(a->type));
    bench_cell(table, "%zu x %zu x %zu", shape[0], shape[1], shape[2]);
    add_times(table, cases, whole.n, 0);
    bench_free(args.result);
}

void time_layouts(const char *target, const arrays *both)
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

static long peak_kibibytes(void)
{
    struct rusage usage;
    return getrusage(RUSAGE_SELF, &usage) == 0 ? usage.ru_maxrss : 0;
}

void time_scaling(const char *target, const arrays *both)
{
    enum { TIMES = 10 };
    size_t bytes = STREAMED * sizeof(float);
    arrays large = {SB_F32, bench_alloc(TIMES * bytes, 0), NULL};
    for (size_t k = 0; k < TIMES; k++)
        memcpy(large.x + k * bytes, both->x, bytes);
    bench_table *table = bench_table_open("call|16,777,216|ten times that|growth of peak memory",
                                          "Scaling on %s, ns an element", target);
    for (int variance = 0; variance < 2; variance++) {
        sb_reduction operation = variance ? SB_VARIANCE : SB_SUM;
        work tenths = work_on(&large, operation, TIMES, STREAMED);
        work whole = work_on(&large, operation, 1, (size_t)TIMES * STREAMED);
        bench_case cases[] = {{.run = run_rows, .context = &tenths},
                              {.run = run_rows, .context = &whole}};
        long before = peak_kibibytes();
        bench_time(2, cases, 0);
        bench_cell(table, "%s_f32", variance ? "variance" : "sum");
        bench_cell(table, "%.3f", cases[0].ns / (double)whole.n);
        bench_cell(table, "%.3f", cases[1].ns / (double)whole.n);
        bench_cell(table, "%ld KiB", peak_kibibytes() - before);
    }
    bench_table_close(table);
    bench_free(large.x);
}
