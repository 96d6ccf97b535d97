/* The steps of attention on one row that are neither a product nor softmax. */
#ifndef SBI_KERNELS_ROWS_ATTENTION_H
#define SBI_KERNELS_ROWS_ATTENTION_H

#include "kernels/f32/tanh.h"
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

/* `slopes` is null, or takes the derivative of each new score by the old one. */
static void cap_scores(size_t n, float softcap, float *scores, float *slopes)
{
    for (size_t i = 0; i < n; i += LANES) {
        span s = span_at(i, n);
        vf32 c = tanh_f32(divide(load_span(scores, s, softcap), softcap));
        store_span(scores, s, mul(c, softcap));
        if (slopes != NULL)
            store_span(slopes, s, sub(splat(1.0F), mul(c, c)));
    }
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

static void fill_masked(size_t n, const float *bias, float value, float *x)
{
    FOR_EACH_SPAN(s, n, {
        m32 masked = eq(load_span(bias, s, 0.0F), MASKED);
        store_span(x, s, choose(masked, splat(value), load_span(x, s, 0.0F)));
    });
}

static void softmax_gradient(size_t n, const float *p, float mean, float *d)
{
    FOR_EACH_SPAN(s, n, {
        store_span(d, s, one_nan(mul(sub(load_span(d, s, 0.0F), mean), load_span(p, s, 0.0F))));
    });
}

static void multiply_by(size_t n, const float *factors, float *x)
{
    FOR_EACH_SPAN(s, n,
                  { store_span(x, s, mul(load_span(x, s, 0.0F), load_span(factors, s, 0.0F))); });
}

static void scale_by(size_t n, float factor, float *x)
{
    FOR_EACH_SPAN(s, n, { store_span(x, s, one_nan(mul(load_span(x, s, 0.0F), factor))); });
}

SBI_INLINE m32 is_finite(vf32 x)
{
    return lt(absolute(x), -MASKED);
}

static bool all_finite(size_t n, const float *x)
{
    FOR_EACH_SPAN(s, n, {
        if (!all(is_finite(load_span(x, s, 0.0F))))
            return false;
    });
    return true;
}

static void keep_finite(size_t n, float *x)
{
    FOR_EACH_SPAN(s, n, {
        vf32 v = load_span(x, s, 0.0F);
        store_span(x, s, keep(is_finite(v), v));
    });
}

#endif
