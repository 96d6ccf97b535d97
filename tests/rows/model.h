/* The recipes of docs/rows.md and docs/attention.md, one MPFR operation at a time. Values travel as
 * doubles, which hold every type exactly. `type` is the working type: f32 or f64. */
#ifndef TESTS_ROWS_MODEL_H
#define TESTS_ROWS_MODEL_H

#include <samebits.h>
#include <stdbool.h>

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
void model_attention(size_t keys, size_t head_size, size_t value_size, double scale, double softcap,
                     const double *q, const double *k, const double *v, const double *bias,
                     double *y);

/* Dense arrays of one head. `bias` has an entry for each score, which is -inf where it is masked.
 */
typedef struct {
    size_t queries, keys, head_size, value_size;
    double scale, softcap;
    bool has_masks;
    const double *q, *k, *v, *dy, *bias;
    double *dq, *dk, *dv, *dbias;
} model_head;

void model_attention_backward(const model_head *h);

/* The exact sum of a[i * stride] b[i], or without b of a[i * stride], rounded once. */
double model_dot(sb_type type, size_t n, const double *a, size_t stride, const double *b);

#endif
