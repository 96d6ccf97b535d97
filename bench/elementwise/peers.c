/* Our time and error beside each peer's. */
#include "accuracy.h"
#include "reports.h"
#include "workload.h"

#include <math.h>
#include <stdio.h>

static const sb_kernel *f32_twin(const sb_kernel *kernel)
{
    char name[64];
    snprintf(name, sizeof name, "%s_f32", kernel->function);
    return is_half(kernel->input_type) ? sb_find_kernel(name) : NULL;
}

static measurement measure(const sb_kernel *kernel, double seconds)
{
    measurement result = {.kernel = kernel};
    arrays data = make_arrays(kernel, LENGTH);
    true_values *truth = is_half(kernel->input_type) ? NULL : compute_true_values(kernel, data);
    call calls[CONTESTANT_COUNT];
    bench_case cases[CONTESTANT_COUNT];

    for (contestant who = OURS; who < CONTESTANT_COUNT; who++) {
        calls[who] = (call){.data = data};
        cases[who] = make_case(who, kernel, &calls[who]);
        result.ulp[who] = NAN;
        if (cases[who].run && truth) {
            cases[who].run(cases[who].context);
            result.ulp[who] = max_ulp_error(truth, data.y);
        }
    }
    const sb_kernel *twin = f32_twin(kernel);
    if (twin) {
        calls[OURS_IN_F32].data = make_arrays(twin, LENGTH);
        cases[OURS_IN_F32] = make_case(OURS, twin, &calls[OURS_IN_F32]);
    }

    bench_time(CONTESTANT_COUNT, cases, seconds);
    for (contestant who = OURS; who < CONTESTANT_COUNT; who++)
        result.ns[who] = cases[who].ns / LENGTH;

    if (twin)
        free_arrays(calls[OURS_IN_F32].data);
    bench_free(truth);
    free_arrays(data);
    return result;
}

/* Half types have no peers, so only the table of targets shows them. */
static void print_times(size_t count, const measurement *measurements)
{
    char columns[256] = "kernel";
    int used = (int)sizeof "kernel" - 1;
    for (contestant who = OURS; who < OURS_IN_F32; who++)
        used += snprintf(columns + used, sizeof columns - used, "|%s", CONTESTANT_NAMES[who]);

    bench_table *table = bench_table_open(
        columns, "%s, %d elements: ns per element (largest error in ULP)", sb_target(), LENGTH);
    for (const measurement *row = measurements; row < measurements + count; row++) {
        if (is_half(row->kernel->input_type))
            continue;
        bench_cell(table, "%s", row->kernel->name);
        for (contestant who = OURS; who < OURS_IN_F32; who++) {
            if (isnan(row->ns[who]))
                bench_cell(table, "-");
            else
                bench_cell(table, "%.3f (%.2g)", row->ns[who], row->ulp[who]);
        }
    }
    bench_table_close(table);
    print_mkl_note();
}

void report_peers(const selection *chosen)
{
    measurement *measurements = bench_alloc(chosen->count * sizeof *measurements, 0);
    for (size_t i = 0; i < chosen->count; i++)
        measurements[i] = measure(chosen->kernels[i], chosen->seconds);
    print_times(chosen->count, measurements);
    report_targets(chosen->count, measurements);
    bench_free(measurements);
}
