/* The recipes of docs/rows.md and docs/attention.md, one MPFR operation at a time. Values travel as
 * doubles, which hold every type exactly. `type` is the working type: f32 or f64. */
#ifndef TESTS_ROWS_MODEL_H
#define TESTS_ROWS_MODEL_H

#include <samebits.h>

void model_softmax(sb_type type, size_t n, const double *x, double *y);
void model_log_softmax(sb_type type, size_t n, const double *x, double *y);
double model_logsumexp(sb_type type, size_t n, const double *x);

typedef struct {
    double mean;
    double rstd;
} model_moments;

/* scale and shift may be null. */
model_moments model_norm(int centred, size_t n, const double *x, const double *scale,
                         const double *shift, double eps, double *y);

/* One query against its unmasked keys alone. k, v and bias are dense; bias may be null. */
void model_attention(size_t keys, size_t head_size, size_t value_size, double scale,
                     const double *q, const double *k, const double *v, const double *bias,
                     double *y);

#endif
