#include "bench.h"

#include <math.h>
#include <time.h>

static const double SLICE_NS = 50e3;
enum { MIN_ROUNDS = 5 };

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* The slice is sized from the best time so far, so the first rounds calibrate the later ones. */
static void time_slice(bench_case *contestant)
{
    size_t calls = 1 + (size_t)(SLICE_NS / fmax(contestant->ns, 1));
    if (contestant->prepare)
        contestant->prepare(contestant->context);
    if (calls > 1)
        contestant->run(contestant->context); /* takes the caches back from the previous case */

    double start = now_ns();
    for (size_t i = 0; i < calls; i++)
        contestant->run(contestant->context);
    contestant->ns = fmin(contestant->ns, (now_ns() - start) / (double)calls);
}

void bench_time(size_t count, bench_case *cases, double seconds)
{
    for (size_t i = 0; i < count; i++)
        cases[i].ns = cases[i].run ? INFINITY : NAN;

    double end = now_ns() + seconds * 1e9;
    for (size_t round = 0; round < MIN_ROUNDS || now_ns() < end; round++)
        for (size_t i = 0; i < count; i++)
            if (cases[i].run)
                time_slice(&cases[i]);
}

double bench_geometric_mean(size_t count, const double *values)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += log(values[i]);
    return exp(sum / (double)count);
}
