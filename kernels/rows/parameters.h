/* What the row kernels take from their callers, beside the rows. */
#ifndef SBI_KERNELS_ROWS_PARAMETERS_H
#define SBI_KERNELS_ROWS_PARAMETERS_H

#include "kernels/reduce/goal.h"

/* A goal's correctly rounded result for one row, where a kernel's own estimate leaves it open. */
typedef double sbi_exact_row(const sbi_goal *goal, const void *x);

typedef struct {
    bool centred; /* layer_norm, not rms_norm */
    float eps;
    const float *scale; /* or null */
    const float *shift; /* or null */
} sbi_norm_parameters;

/* Keys first .. end - 1. */
typedef struct {
    size_t first;
    size_t end;
} sbi_key_range;

#endif
