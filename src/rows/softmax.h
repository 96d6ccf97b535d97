/* For lane units: softmax and its logarithms, on rows of `real`. */
#ifndef SBI_ROWS_SOFTMAX_H
#define SBI_ROWS_SOFTMAX_H

#include "kernels/rows/softmax.h"
#include "src/reduce/internal.h"
#include "src/rows/loops.h"

static double exact(const sbi_goal *goal, const void *x)
{
    return sbi_reduce_row(SBI_THIS_VARIANT, goal, REAL_TYPE, x, NULL);
}

static bool softmax(size_t n, const void *x, void *y)
{
    return softmax_row(n, (const real *)x, (real *)y, exact);
}

static void log_softmax(size_t n, const void *x, void *y, void *terms)
{
    log_softmax_row(n, (const real *)x, (real *)y, (real *)terms, exact);
}

static void logsumexp(size_t n, const void *x, void *y, void *terms)
{
    *(real *)y = logsumexp_row(n, (const real *)x, (real *)terms, exact);
}

#endif
