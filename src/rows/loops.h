/* What the lane units offer: each recipe on one dense row, inside the guard. y may be x. */
#ifndef SBI_ROWS_LOOPS_H
#define SBI_ROWS_LOOPS_H

#include "kernels/rows/parameters.h"

/* `terms` is scratch for n elements. */
typedef struct {
    /* Returns false, with y all NaN, if the row holds nothing but -inf. */
    bool (*softmax)(size_t n, const void *x, void *y);
    void (*log_softmax)(size_t n, const void *x, void *y, void *terms);
    void (*logsumexp)(size_t n, const void *x, void *y, void *terms);
} sbi_softmax_loops;

/* `mean` and `rstd` are never null. */
typedef void sbi_norm_loop(const sbi_norm_parameters *parameters, size_t n, const float *x,
                           float *y, float *mean, float *rstd);

#endif
