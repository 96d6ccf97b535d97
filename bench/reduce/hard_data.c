/* Data that an estimate cannot decide, beside ordinary data in the same call. */
#include "inputs.h"
#include "work.h"

#include <math.h>

typedef enum { INFINITIES, NANS, CONSTANT, ZEROS } data_kind;

/* One element in eight is infinite or NaN, or all are alike. */
static void fill_hard(const arrays *ordinary, data_kind kind, size_t n, char *x)
{
    static const double values[] = {-INFINITY, NAN, 0.1, 0};
    size_t size = sb_type_size(ordinary->type);
    uint64_t bits = element_from_double(ordinary->type, values[kind]);
    rng r = {8};
    for (size_t i = 0; i < n; i++) {
        bool kept = kind < CONSTANT && rng_below(&r, 8) != 0;
        element_store(size, x, i, kept ? element_load(size, ordinary->x, i) : bits);
    }
}

static double time_ratio(const arrays *a, const char *hard, sb_reduction operation,
                         const size_t *shape)
{
    sb_reduce_args views[2] = {new_view(a, operation, shape)};
    views[1] = views[0];
    views[0].x = hard;
    bench_case cases[] = {{.run = run_view, .context = &views[0]},
                          {.run = run_view, .context = &views[1]}};
    bench_time(2, cases, 0.02);
    bench_free(views[0].result);
    return cases[0].ns / cases[1].ns;
}

static double time_ratio_of_calls(const arrays *a, const char *hard, sb_reduction operation)
{
    work rows[] = {work_on(a, operation, 256, 64), work_on(a, operation, 256, 64)};
    rows[0].x = hard;
    bench_case cases[] = {{.run = run_rows, .context = &rows[0]},
                          {.run = run_rows, .context = &rows[1]}};
    bench_time(2, cases, 0.02);
    return cases[0].ns / cases[1].ns;
}

void time_hard_data(const char *target, const arrays *both)
{
    enum { ELEMENTS = 1 << 20 };
    static const size_t shapes[][3] = {{1, 65536, 1}, {1024, 1024, 1}, {1, 1024, 1024},
                                       {1, 32768, 2}, {16384, 4, 1},   {1, 4, 16384}};
    static const struct {
        const char *name;
        sb_reduction operation;
        data_kind kind;
    } rows[] = {
        {"sum with infinities", SB_SUM, INFINITIES},
        {"sum with NaNs", SB_SUM, NANS},
        {"mean with NaNs", SB_MEAN, NANS},
        {"dot with infinities", SB_DOT, INFINITIES},
        {"norm with infinities", SB_NORM, INFINITIES},
        {"norm of zeros", SB_NORM, ZEROS},
        {"variance with NaNs", SB_VARIANCE, NANS},
        {"variance of a constant", SB_VARIANCE, CONSTANT},
        {"argmax with NaNs", SB_ARGMAX, NANS},
        {"cumsum with infinities", SB_CUMSUM, INFINITIES},
    };
    bench_table *table = bench_table_open(
        "work|one line|rows of 1,024|columns of 1,024|two columns|rows of 4|columns of 4|calls on "
        "64",
        "Infinities, NaNs and constants on %s: our time over our time on ordinary data", target);
    char *hard = bench_alloc(ELEMENTS * sizeof(double), 0);
    for (const arrays *a = both; a < both + 2; a++) {
        for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
            sb_reduction operation = rows[i].operation;
            fill_hard(a, rows[i].kind, ELEMENTS, hard);
            bench_cell(table, "%s, %s", rows[i].name, sb_type_name(a->type));
            for (size_t s = 0; s < sizeof shapes / sizeof *shapes; s++)
                bench_cell(table, "%.1f", time_ratio(a, hard, operation, shapes[s]));
            if (operation == SB_SUM || operation == SB_DOT || operation == SB_VARIANCE)
                bench_cell(table, "%.1f", time_ratio_of_calls(a, hard, operation));
            else
                bench_cell(table, "%s", "");
        }
    }
    bench_table_close(table);
    bench_free(hard);
}
