/* Surveys settle two kinds of line that no estimate decides: one with a term that is not finite,
 * and one whose terms are all zero. The terms of a variance's survey are the differences between
 * neighbours, which are all zero for constant data.
 *
 * A survey has the form of an estimate, and joins others in the same way. Its hi is the sum of the
 * terms that are not finite, and its error is zero only if every term is. */
#ifndef SBI_KERNELS_REDUCE_SURVEY_H
#define SBI_KERNELS_REDUCE_SURVEY_H

#include "kernels/reduce/estimate.h"
#include "kernels/reduce/goal.h"

SBI_INLINE m64 is_finite(vf64 x)
{
    return le(absolute(x), DBL_MAX);
}

/* x y if either is not finite, and else zero, even where the product overflows. */
SBI_INLINE vf64 special_product(vf64 x, vf64 y)
{
    return drop(both(is_finite(x), is_finite(y)), mul(x, y));
}

/* y is x, unless the terms are products or differences. */
SBI_INLINE void survey_term(sbi_terms terms, vf64 x, vf64 y, vf64 *hi, vf64 *error)
{
    if (terms == SBI_DIFFERENCES) {
        *hi = add(*hi, loose_mul_add(x, splat(0.0), mul(y, 0.0)));
        *error = add(*error, absolute(sub(x, y)));
    } else {
        *hi = add(*hi, terms == SBI_VALUES ? drop(is_finite(x), x) : special_product(x, y));
        *error =
            add(*error, terms == SBI_PRODUCTS ? lesser(absolute(x), absolute(y)) : absolute(x));
    }
}

/* Below f64 no sum overflows, and one of zeros is exact. So its estimate serves as its survey. */
static inline bool needs_survey(const sbi_goal *goal, sb_type type)
{
    return type == SB_F64 || goal->variance;
}

SBI_INLINE m64 is_settled(vf64 hi, vf64 lo, vf64 error)
{
    return either(invert(is_finite(hi)), is_exactly_zero(hi, add(error, absolute(lo))));
}

/* For a line that is not empty. */
SBI_INLINE vf64 settled_result(vf64 hi, const sbi_goal *goal)
{
    bool undefined = goal->variance && !(sbi_variance_divisor(goal) > 0);
    return one_nan(add(hi, undefined ? (double)NAN : 0.0));
}

#endif
