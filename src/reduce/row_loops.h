/* For lane units: the estimate of one contiguous row. */
#ifndef SBI_REDUCE_ROW_LOOPS_H
#define SBI_REDUCE_ROW_LOOPS_H

#include "src/reduce/chain.h"

enum {
    GRAINED_ROW = 512,   /* longer rows tie too seldom to pay for finding their grain unasked */
    ROW_LOOKAHEAD = 2048 /* bytes */
};

SBI_INLINE sbi_estimate estimate_row(sb_type type, sbi_terms terms, size_t n, const void *x,
                                     const void *y)
{
    ptrdiff_t step = (ptrdiff_t)LANES * sbi_element_size(type);
    chain c = chain_over(type, terms, (const char *)x, step, (const char *)y, step,
                         ROW_LOOKAHEAD / (size_t)step);
    vf64 hi = splat(0.0);
    vf64 lo = hi;
    vf64 spread = hi;
    vf64 least = splat((double)INFINITY);
    run_chain(&c, 0, n / LANES, &hi, &lo, &spread, &least);
    c.lanes = partial_span(0, n % LANES);
    if (c.lanes.count > 0)
        run_chain(&c, n / LANES, n / LANES + 1, &hi, &lo, &spread, &least);
    return join_lanes(terms != SBI_VALUES, n, hi, lo, spread);
}

SBI_INLINE sbi_estimate estimate_terms(sb_type type, sbi_terms terms, size_t n, const void *x,
                                       const void *y)
{
    if (terms == SBI_PRODUCTS)
        return estimate_row(type, SBI_PRODUCTS, n, x, y);
    if (terms == SBI_SQUARES)
        return estimate_row(type, SBI_SQUARES, n, x, y);
    return estimate_row(type, SBI_VALUES, n, x, y);
}

/* Clears the error of a row's sum if that is below the grain. */
SBI_INLINE sbi_estimate prove_exact(sb_type type, size_t n, const char *x, sbi_estimate sum)
{
    vf32 least_f32 = splat(INFINITY);
    vf64 least = splat((double)INFINITY);
    FOR_EACH_SPAN(s, n, { note_least(type, x, s, &least_f32, &least); });
    if (sum.error < least_lane(type == SB_F64 ? least : widen(least_f32)) * grain_scale(type))
        sum.error = 0;
    return sum;
}

SBI_INLINE sbi_estimate row_of_type(sb_type type, sbi_terms terms, size_t n, const void *x,
                                    const void *y)
{
    sbi_estimate sum = estimate_terms(type, terms, n, x, y);
    return terms == SBI_VALUES && n <= GRAINED_ROW ? prove_exact(type, n, (const char *)x, sum)
                                                   : sum;
}

SBI_INLINE bool plain_sum_of_type(sb_type type, sbi_terms terms, size_t n, const void *x,
                                  const void *y, void *result)
{
    sbi_estimate sum = estimate_terms(type, terms, n, x, y);
    if (SBI_LIKELY(decide_plain_sum(sum, result)))
        return true;
    if (type == SB_F32 && !isfinite(sum.hi)) { /* no overflow, so a term was not finite */
        *(float *)result = isnan(sum.hi) ? sbi_f32_of_bits(SBI_NAN_F32) : (float)sum.hi;
        return true;
    }
    return terms == SBI_VALUES && isfinite(sum.hi) &&
           decide_plain_sum(prove_exact(type, n, (const char *)x, sum), result);
}

#endif
