/* The benchmark's reports. Each times the given kernels on the current target and prints tables. */
#ifndef BENCH_REPORTS_H
#define BENCH_REPORTS_H

#include "calls.h"

enum { LENGTH = 4096 };

typedef struct selection {
    size_t count;
    const sb_kernel **kernels;
    double seconds; /* for each kernel */
} selection;

void report_peers(const selection *chosen);
void report_short_calls(const selection *chosen);
void report_special_values(const selection *chosen);
void report_large_arrays(const selection *chosen);

/* One kernel beside its peers. NaN marks a contestant that lacks the function. */
typedef struct measurement {
    const sb_kernel *kernel;
    double ns[CONTESTANT_COUNT]; /* for each element */
    double ulp[CONTESTANT_COUNT];
} measurement;

/* Prints how the measurements stand against the project's speed targets. */
void report_targets(size_t count, const measurement *measurements);

#endif
