/* Calls that are not 4,096 ordinary elements: short ones, special values, and arrays past cache. */
#include "element.h"
#include "reports.h"
#include "workload.h"

#include <math.h>
#include <string.h>

enum { LONGEST_SHORT_CALL = 16 };

static void add_short_calls(bench_table *table, const sb_kernel *kernel, double seconds)
{
    arrays data = make_arrays(kernel, LONGEST_SHORT_CALL);
    call calls[LONGEST_SHORT_CALL + 1];
    bench_case cases[LONGEST_SHORT_CALL + 1]; /* libm, then ours by length */
    for (size_t n = 0; n <= LONGEST_SHORT_CALL; n++) {
        calls[n] = (call){.data = data};
        calls[n].data.n = n == 0 ? LONGEST_SHORT_CALL : n;
        cases[n] = make_case(n == 0 ? LIBM : OURS, kernel, &calls[n]);
    }
    bench_time(LONGEST_SHORT_CALL + 1, cases, seconds);

    size_t slowest = 1;
    for (size_t n = 2; n <= LONGEST_SHORT_CALL; n++)
        if (cases[n].ns > cases[slowest].ns)
            slowest = n;
    bench_cell(table, "%s", kernel->name);
    bench_cell(table, "%.1f", cases[1].ns);
    if (isnan(cases[0].ns))
        bench_cell(table, "-");
    else
        bench_cell(table, "%.1f", cases[1].ns / (cases[0].ns / LONGEST_SHORT_CALL));
    bench_cell(table, "%.1f", cases[LONGEST_SHORT_CALL / 2].ns);
    bench_cell(table, "%.1f", cases[LONGEST_SHORT_CALL].ns);
    bench_cell(table, "%.1f (n = %zu)", cases[slowest].ns, slowest);
    bench_cell(table, "%.1f", cases[0].ns);
    bench_at_most(table, cases[slowest].ns / cases[0].ns, 1.5);
    free_arrays(data);
}

void report_short_calls(const selection *chosen)
{
    bench_table *table = bench_table_open("kernel|n = 1|n = 1 over one libm call|n = 8|n = "
                                          "16|slowest|libm, n = 16|" BENCH_VERDICT_COLUMNS,
                                          "%s, short calls: ns per call", sb_target());
    for (size_t i = 0; i < chosen->count; i++)
        if (!is_half(chosen->kernels[i]->input_type))
            add_short_calls(table, chosen->kernels[i], chosen->seconds);
    bench_table_close(table);
}

#define SPECIAL_COLUMNS "0|1|-inf|+inf|NaN|1e3|-1e3|1e30|-1e30|"
static const double SPECIAL_VALUES[] = {0, 1, -INFINITY, INFINITY, NAN, 1e3, -1e3, 1e30, -1e30};
enum { SPECIAL_COUNT = sizeof SPECIAL_VALUES / sizeof *SPECIAL_VALUES };

/* A periodic function never saturates: large arguments are shown, but are not held to the limit. */
static bool is_held_to_limit(const sb_kernel *kernel, double value)
{
    return !(facts_of(kernel->function)->laws & PERIODIC) || !isfinite(value) || fabs(value) <= 1;
}

static void add_special_values(bench_table *table, const sb_kernel *kernel, double seconds)
{
    call calls[SPECIAL_COUNT + 1];
    bench_case cases[SPECIAL_COUNT + 1]; /* ordinary inputs come last */
    for (size_t k = 0; k <= SPECIAL_COUNT; k++) {
        calls[k] = (call){.data = make_arrays(kernel, LENGTH)};
        cases[k] = make_case(OURS, kernel, &calls[k]);
    }
    for (size_t k = 0; k < SPECIAL_COUNT; k++) {
        uint64_t bits = element_from_double(kernel->input_type, SPECIAL_VALUES[k]);
        for (size_t i = 0; i < LENGTH; i++)
            element_store(sb_type_size(kernel->input_type), calls[k].data.x, i, bits);
    }
    bench_time(SPECIAL_COUNT + 1, cases, seconds);

    double ordinary = cases[SPECIAL_COUNT].ns;
    double worst = 0;
    bench_cell(table, "%s", kernel->name);
    bench_cell(table, "%.3f", ordinary / LENGTH);
    for (size_t k = 0; k < SPECIAL_COUNT; k++) {
        bool held = is_held_to_limit(kernel, SPECIAL_VALUES[k]);
        bench_cell(table, held ? "%.2f" : "(%.2f)", cases[k].ns / ordinary);
        worst = held ? fmax(worst, cases[k].ns / ordinary) : worst;
    }
    bench_at_most(table, worst, 3);
    for (size_t k = 0; k <= SPECIAL_COUNT; k++)
        free_arrays(calls[k].data);
}

void report_special_values(const selection *chosen)
{
    bench_table *table =
        bench_table_open("kernel|ordinary ns|" SPECIAL_COLUMNS BENCH_VERDICT_COLUMNS,
                         "%s, arrays of one value: time over that of ordinary inputs", sb_target());
    for (size_t i = 0; i < chosen->count; i++)
        add_special_values(table, chosen->kernels[i], chosen->seconds);
    bench_table_close(table);
}

enum { LARGE_BYTES = 64 << 20 };

static void run_memcpy(void *context)
{
    const arrays *data = context;
    memcpy(data->y, data->x, LARGE_BYTES);
}

static void add_large_array(bench_table *table, const sb_kernel *kernel, double seconds)
{
    call ours = {.data = make_arrays(kernel, LARGE_BYTES / sb_type_size(kernel->input_type))};
    bench_case cases[] = {make_case(OURS, kernel, &ours),
                          {.run = run_memcpy, .context = &ours.data}};
    bench_time(2, cases, 3 * seconds);

    double limit = kernel->result_class == SB_FAST ? 1.15 : 1.6;
    bench_cell(table, "%s", kernel->name);
    bench_cell(table, "%.2f", cases[0].ns / 1e6);
    bench_cell(table, "%.2f", cases[1].ns / 1e6);
    bench_at_most(table, cases[0].ns / cases[1].ns, limit);
    free_arrays(ours.data);
}

void report_large_arrays(const selection *chosen)
{
    bench_table *table = bench_table_open("kernel|samebits|memcpy|" BENCH_VERDICT_COLUMNS,
                                          "%s, 64 MB in and 64 MB out: ms", sb_target());
    for (size_t i = 0; i < chosen->count; i++) {
        const sb_kernel *kernel = chosen->kernels[i];
        if (kernel->input_type == SB_F32 && in_list("exp sigmoid", kernel->function))
            add_large_array(table, kernel, chosen->seconds);
    }
    bench_table_close(table);
}
