/* The benchmarks' two ways into the timer of timing.h. */
#include "bench.h"
#include "timing.h"

#include <stdint.h>

/* For benchlib.py too, which calls it through ctypes. */
void bench_race(race_calls *run, void *context, size_t count, double slice_seconds, double seconds,
                double *ns)
{
    race_rules rules = {slice_seconds, seconds, .least_rounds = 5, .most_rounds = SIZE_MAX};
    race_result *results = bench_alloc(count * sizeof *results, 0);
    race(&rules, run, context, count, results);
    for (size_t i = 0; i < count; i++)
        ns[i] = 1e9 * results[i].seconds;
    bench_free(results);
}

static bool call_case(void *context, size_t index, size_t calls)
{
    const bench_case c = ((const bench_case *)context)[index];
    if (!c.run)
        return false;
    if (calls == 0 && c.prepare)
        c.prepare(c.context);
    for (size_t i = 0; i < calls; i++)
        c.run(c.context);
    return true;
}

void bench_time(size_t count, bench_case *cases, double seconds)
{
    double *ns = bench_alloc(count * sizeof *ns, 0);
    bench_race(call_case, cases, count, 50e-6, seconds, ns);
    for (size_t i = 0; i < count; i++)
        cases[i].ns = ns[i];
    bench_free(ns);
}

double bench_geometric_mean(size_t count, const double *values)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += log(values[i]);
    return exp(sum / (double)count);
}
