/* What the lane units give the drivers: each recipe on one dense row, inside a guard. y may be x.
 */
#ifndef SBI_ROWS_LOOPS_H
#define SBI_ROWS_LOOPS_H

#include <stdbool.h>
#include <stddef.h>

/* `terms` is scratch for n elements. */
typedef struct {
    /* Returns false, with y all NaN, if the row holds nothing but -inf. */
    bool (*softmax)(size_t n, const void *x, void *y);
    void (*log_softmax)(size_t n, const void *x, void *y, void *terms);
    void (*logsumexp)(size_t n, const void *x, void *y, void *terms);
    /* y = exp(x) for x <= 0, just as the three above find it: for its proof. */
    void (*terms)(size_t n, const void *x, void *y);
} sbi_softmax_loops;

typedef struct {
    bool centred; /* layer_norm, not rms_norm */
    float eps;
    const float *scale; /* or null */
    const float *shift; /* or null */
} sbi_norm_parameters;

/* `mean` and `rstd` are never null. */
typedef void sbi_norm_loop(const sbi_norm_parameters *parameters, size_t n, const float *x,
                           float *y, float *mean, float *rstd);

/* Keys first .. end - 1. */
typedef struct {
    size_t first;
    size_t end;
} sbi_key_range;

/* The steps of attention beside its products and softmax. A bias of -inf masks its key. */
typedef struct {
    /* The shortest range that holds every key of the first n that is not masked. */
    sbi_key_range (*unmasked_range)(size_t n, const float *bias);
    void (*add_bias)(size_t n, const float *bias, float *scores);
    bool (*holds_nan)(size_t n, const float *y);
    /* y = fma(weight, value, y) */
    void (*add_weighted)(size_t n, float weight, const float *value, float *y);
    /* y = y + 0, with the one NaN */
    void (*end_chains)(size_t n, float *y);
} sbi_attention_loops;

#endif
