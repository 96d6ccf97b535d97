/* Lane unit: estimates of cumulative sums. */
#define LANES_DEPTH 1
#include "kernels/reduce/estimate.h"

#include "src/reduce/loops.h"

/* Writes the rounded running sums from `start`, and replaces each value by what its addition lost.
 * Only the plain additions depend on each other. Returns whether anything was lost. */
static bool run_sums(size_t n, double start, double *values, double *sums)
{
    double before[SBI_TILE] SBI_ALIGNED;
    for (size_t i = 0; i < n; i++) {
        before[i] = start;
        start += values[i];
    }
    vf64 losses = splat(0.0);
    for (size_t i = 0; i < n; i += LANES) {
        vf64 lost;
        store(sums + i, two_sum(load(before + i), load(values + i), &lost));
        store(values + i, lost);
        losses = bit_or(losses, lost);
    }
    return !all(eq(losses, 0.0));
}

static void fill(size_t n, double value, double *to)
{
    for (size_t i = 0; i < n; i += LANES)
        store(to + i, splat(value));
}

static void scan_along(size_t n, const double *values, sbi_estimate start, sbi_estimates *prefixes)
{
    double *lost = prefixes->error;
    size_t padded = (n + LANES - 1) / LANES * LANES;
    for (size_t i = 0; i < n; i += LANES)
        store(lost + i, load(values + i));
    if (!run_sums(padded, start.hi, lost, prefixes->hi)) {
        fill(n, start.lo, prefixes->lo);
    } else if (run_sums(padded, start.lo, lost, prefixes->lo)) {
        for (size_t i = 0; i < n; i++)
            lost[i] = start.error += fabs(lost[i]);
        return;
    }
    fill(n, start.error, prefixes->error);
}

static bool scan_across(size_t width, const double *values, const sbi_estimates *before,
                        sbi_estimates *after)
{
    vf64 errors = splat(0.0);
    for (size_t j = 0; j < width; j += LANES) {
        vf64 hi = load(before->hi + j);
        vf64 lo = load(before->lo + j);
        vf64 error = splat(0.0);
        add_number(&hi, &lo, &error, load(values + j));
        store(after->hi + j, hi);
        store(after->lo + j, lo);
        store(after->error + j, error);
        errors = bit_or(errors, error);
    }
    return all(eq(errors, 0.0));
}

SBI_DEFINE const sbi_scan_loops SBI_PER_VARIANT(sbi_scans) = {scan_along, scan_across};
