/* softmax, log_softmax and logsumexp of one row.
 *
 * With m = max x, each term e = exp(x - m) lies in [0, 1]. Their sum is correctly rounded, so
 * neither the order of the row nor terms that are zero can change it. The logarithms leave out one
 * term that is 1 and take log1p of the rest, which keeps the small result of a dominant entry.
 *
 * A NaN, or an infinite m, makes some term NaN, and so the sum.
 *
 * Written once for both widths. The unit that includes this file first defines the types `real`
 * and `vreal`, `log1p_real`, store_terms() and sum_of_terms().
 */
#ifndef SBI_KERNELS_ROWS_SOFTMAX_H
#define SBI_KERNELS_ROWS_SOFTMAX_H

#include "kernels/rows/scan.h"
#include "src/base/lanes/greatest.h"

/* Passes over NaNs. */
static real row_max(size_t n, const real *x)
{
    vreal even = splat(MASKED);
    vreal odd = even;
    size_t i = 0;
    for (; i + 2 * LANES <= n; i += 2 * LANES) {
        even = greater(load(x + i), even);
        odd = greater(load(x + i + LANES), odd);
    }
    for (; i < n; i += LANES)
        even = greater(load_first(x + i, lanes_from(i, n), MASKED), even);
    return greatest_lane(greater(even, odd));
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

static void terms_of_row(size_t n, const void *x, void *y)
{
    store_terms(n, (const real *)x, 0, (real *)y);
}

static bool softmax_row(size_t n, const void *input, void *output)
{
    const real *x = (const real *)input;
    real *y = (real *)output;
    real m = row_max(n, x);
    if (isinf(m)) {
        bool only_masked = m < 0 && !holds_nan(n, x);
        fill_with_nan(n, y);
        return !only_masked;
    }
    store_terms(n, x, m, y);
    real s = sum_of_terms(n, y);
    if (isnan(s)) {
        fill_with_nan(n, y);
        return true;
    }
    size_t i = 0;
    for (; i + LANES <= n; i += LANES)
        store(y + i, divide(load(y + i), s));
    if (i < n)
        store_first(y + i, n - i, divide(load_first(y + i, n - i, s), s));
    return true;
}

/* log(sum(e)), for a finite m. */
static real log_of_sum(size_t n, const real *x, real m, real *terms)
{
    size_t top = position_of(n, x, m);
    store_terms(n, x, m, terms);
    terms[top] = 0;
    real t = sum_of_terms(n, terms);
    return isnan(t) ? t : greatest_lane(log1p_real(splat(t)));
}

static void log_softmax_row(size_t n, const void *input, void *output, void *terms)
{
    const real *x = (const real *)input;
    real *y = (real *)output;
    real m = row_max(n, x);
    real log_s = isinf(m) ? NAN : log_of_sum(n, x, m, (real *)terms);
    if (isnan(log_s)) {
        fill_with_nan(n, y);
        return;
    }
    size_t i = 0;
    for (; i + LANES <= n; i += LANES)
        store(y + i, sub(sub(load(x + i), m), log_s));
    if (i < n)
        store_first(y + i, n - i, sub(sub(load_first(x + i, n - i, m), m), log_s));
}

static void logsumexp_row(size_t n, const void *input, void *output, void *terms)
{
    const real *x = (const real *)input;
    real m = row_max(n, x);
    real log_s = 0;
    if (!isinf(m))
        log_s = log_of_sum(n, x, m, (real *)terms);
    else if (holds_nan(n, x))
        log_s = NAN;
    *(real *)output = isnan(log_s) ? NAN : m + log_s;
}

#endif
