/* What the lane unit offers: the steps of attention beside its products and softmax, inside the
 * guard. A bias of -inf masks its key. */
#ifndef SBI_ATTENTION_LOOPS_H
#define SBI_ATTENTION_LOOPS_H

#include "kernels/rows/parameters.h"

typedef struct {
    /* The shortest range that holds every key of the first n that is not masked. */
    sbi_key_range (*unmasked_range)(size_t n, const float *bias);
    void (*cap_scores)(size_t n, float softcap, float *scores, float *slopes);
    void (*add_bias)(size_t n, const float *bias, float *scores);
    bool (*holds_nan)(size_t n, const float *y);
    /* y = fma(weight, value, y) */
    void (*add_weighted)(size_t n, float weight, const float *value, float *y);
    /* y = y + 0, with the one NaN */
    void (*end_chains)(size_t n, float *y);

    /* For the backward pass. */
    void (*fill_masked)(size_t n, const float *bias, float value, float *x);
    /* d = (d - mean) * p, with the one NaN */
    void (*softmax_gradient)(size_t n, const float *p, float mean, float *d);
    void (*multiply_by)(size_t n, const float *factors, float *x);
    void (*scale_by)(size_t n, float factor, float *x); /* with the one NaN */
    bool (*all_finite)(size_t n, const float *x);
    void (*keep_finite)(size_t n, float *x); /* makes the others 0 */
} sbi_attention_loops;

#endif
