/* Each contestant's error on the benchmark's own inputs, measured against MPFR. */
#ifndef BENCH_ACCURACY_H
#define BENCH_ACCURACY_H

#include "calls.h"

typedef struct true_values true_values;

/* For an f32 or f64 kernel; null if there is no reference for it. Release with bench_free(). */
true_values *compute_true_values(const sb_kernel *kernel, arrays data);

/* Infinite if any result is not finite. */
double max_ulp_error(const true_values *truth, const void *results);

#endif
