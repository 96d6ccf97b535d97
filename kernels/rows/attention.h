/* The steps of attention on one row that are neither a product nor softmax. */
#ifndef SBI_KERNELS_ROWS_ATTENTION_H
#define SBI_KERNELS_ROWS_ATTENTION_H

#include "kernels/rows/masked.h"
#include "kernels/rows/parameters.h"

static sbi_key_range unmasked_range(size_t n, const float *bias)
{
    size_t first = 0;
    size_t end = n;
    while (end >= LANES && all(eq(load(bias + end - LANES), MASKED)))
        end -= LANES;
    while (end > 0 && bias[end - 1] == MASKED)
        end--;
    while (first + LANES <= end && all(eq(load(bias + first), MASKED)))
        first += LANES;
    while (first < end && bias[first] == MASKED)
        first++;
    sbi_key_range range = {first, end};
    return range;
}

/* A masked score is -inf, even if it was NaN or +inf. */
static void add_bias(size_t n, const float *bias, float *scores)
{
    FOR_EACH_SPAN(s, n, {
        vf32 b = load_span(bias, s, 0.0F);
        store_span(scores, s, choose(eq(b, MASKED), b, add(load_span(scores, s, 0.0F), b)));
    });
}

static void add_weighted(size_t n, float weight, const float *value, float *y)
{
    FOR_EACH_SPAN(s, n, {
        store_span(y, s, mul_add(load_span(value, s, 0.0F), weight, load_span(y, s, 0.0F)));
    });
}

static void end_chains(size_t n, float *y)
{
    FOR_EACH_SPAN(s, n, { store_span(y, s, one_nan(add(load_span(y, s, 0.0F), 0.0F))); });
}

#endif
