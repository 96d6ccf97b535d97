/* softmax, log_softmax and logsumexp of one row.
 *
 * With m = max x, each term e = exp(x - m) lies in [0, 1]. Their sum is correctly rounded, so
 * neither the order of the row nor terms that are zero can change it. The logarithms leave out one
 * term that is 1 and take log1p of the rest, which keeps the small result of a dominant entry.
 *
 * A NaN, or an infinite m, makes some term NaN, and so the sum.
 */
#ifndef SBI_KERNELS_ROWS_SOFTMAX_H
#define SBI_KERNELS_ROWS_SOFTMAX_H

#include "kernels/rows/terms.h"

/* Passes over NaNs. Two maxima take turns, so that neither waits for the other. */
static real row_max(size_t n, const real *x)
{
    vreal older = splat(MASKED);
    vreal newer = older;
    FOR_EACH_SPAN(s, n, {
        vreal next = greater(load_span(x, s, MASKED), older);
        older = newer;
        newer = next;
    });
    return greatest_lane(greater(older, newer));
}

/* The index of the first element that is m, which the row must hold. */
static size_t position_of(size_t n, const real *x, real m)
{
    size_t i = 0;
    while (i + LANES <= n && !any(eq(load(x + i), m)))
        i += LANES;
    while (x[i] != m)
        i++;
    return i;
}

static void fill_with_nan(size_t n, real *y)
{
    for (size_t i = 0; i < n; i++)
        y[i] = NAN;
}

/* Returns false, with y all NaN, if the row holds nothing but -inf. */
SBI_INLINE bool softmax_row(size_t n, const real *x, real *y, sbi_exact_row *exact)
{
    real m = row_max(n, x);
    if (isinf(m)) {
        bool only_masked = m < 0 && !holds_nan(n, x);
        fill_with_nan(n, y);
        return !only_masked;
    }
    store_terms(n, x, m, y);
    real sum = sum_of_terms(n, y, exact);
    if (isnan(sum))
        fill_with_nan(n, y);
    else
        FOR_EACH_SPAN(s, n, { store_span(y, s, divide(load_span(y, s, sum), sum)); });
    return true;
}

/* log(sum(e)), for a finite m. */
static real log_of_sum(size_t n, const real *x, real m, real *terms, sbi_exact_row *exact)
{
    size_t top = position_of(n, x, m);
    store_terms(n, x, m, terms);
    terms[top] = 0;
    real t = sum_of_terms(n, terms, exact);
    return isnan(t) ? t : first_lane(log1p_real(splat(t)));
}

SBI_INLINE void log_softmax_row(size_t n, const real *x, real *y, real *terms, sbi_exact_row *exact)
{
    real m = row_max(n, x);
    real log_s = isinf(m) ? NAN : log_of_sum(n, x, m, terms, exact);
    if (isnan(log_s))
        fill_with_nan(n, y);
    else
        FOR_EACH_SPAN(s, n, { store_span(y, s, sub(sub(load_span(x, s, m), m), log_s)); });
}

SBI_INLINE real logsumexp_row(size_t n, const real *x, real *terms, sbi_exact_row *exact)
{
    real m = row_max(n, x);
    real log_s = !isinf(m) ? log_of_sum(n, x, m, terms, exact) : holds_nan(n, x) ? NAN : 0;
    return isnan(log_s) ? NAN : m + log_s;
}

#endif
