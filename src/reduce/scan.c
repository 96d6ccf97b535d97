/* Cumulative sums.
 *
 * A running estimate gives each prefix. It usually stays exact; when it does not, a
 * long accumulator takes that block too, and the estimate restarts from it. After
 * an infinity or a NaN, only those matter. Each block is copied before its results are stored, so
 * the scan works in place. */
#include <math.h>
#include <string.h>

#include "src/base/formats.h"
#include "src/reduce/plan.h"

enum {
    GROUP = 16, /* lines that are scanned one at a time, but share what is in the cache */
    FEWEST_COLUMNS = 16
};

/* The sum so far is in `exact` unless the estimate has no error. */
typedef struct {
    sbi_estimate estimate;
    sbi_exact exact;
    unsigned infinities; /* as in sbi_exact */
} running_sum;

typedef struct {
    size_t variant;
    sbi_goal goal;
    sbi_view results;
    running_sum sums[GROUP];
} scan;

static double nearest_double(const sbi_exact *sum)
{
    sbi_goal goal = sbi_goal_of(SB_SUM, SB_F64, 0, 0);
    return sbi_exact_result(&goal, sum, NULL);
}

static sbi_estimate estimate_of(const sbi_exact *sum)
{
    sbi_exact rest;
    sbi_exact_clear(&rest);
    sbi_exact_merge(&rest, sum);
    double hi = nearest_double(&rest);
    sbi_exact_add(&rest, -hi);
    double lo = nearest_double(&rest);
    sbi_exact_add(&rest, -lo);
    return (sbi_estimate){hi, lo, fabs(nearest_double(&rest))};
}

/* Takes the sum through n values exactly, and fills in the results that are still NaN. */
static void refine(const scan *s, running_sum *sum, size_t n, const double *values, double *results)
{
    if (sum->estimate.error == 0) {
        sbi_exact_clear(&sum->exact);
        sbi_exact_add(&sum->exact, sum->estimate.hi);
        sbi_exact_add(&sum->exact, sum->estimate.lo);
    }
    size_t done = 0;
    for (size_t i = 0; i < n; i++) {
        if (!isnan(results[i]) && i + 1 < n)
            continue;
        if (done < i)
            sbi_exact_rows[s->variant]->add(&sum->exact, SB_F64, SBI_VALUES, i - done,
                                            values + done, NULL);
        sbi_exact_add(&sum->exact, values[i]);
        results[i] = sbi_exact_result(&s->goal, &sum->exact, NULL);
        done = i + 1;
    }
    sum->estimate = estimate_of(&sum->exact);
}

/* Scans up to the first value that is not finite, and returns how many that is. */
static size_t scan_finite(const scan *s, running_sum *sum, size_t n, const double *values,
                          double *results)
{
    sbi_estimates prefixes;
    sbi_scans[s->variant]->along(n, values, sum->estimate, &prefixes);
    if (!isfinite(prefixes.hi[n - 1])) {
        size_t all = n;
        for (n = 0; n < all && isfinite(values[n]);)
            n++;
    }
    if (n > 0 && prefixes.error[n - 1] == 0) {
        sbi_scans[s->variant]->round(s->results.type, n, &prefixes, results);
        sum->estimate = sbi_estimate_at(&prefixes, n - 1);
    } else if (n > 0) {
        (void)sbi_decisions[s->variant]->tile(&s->goal, n, &prefixes, NULL, results);
        refine(s, sum, n, values, results);
    }
    return n;
}

static void scan_block(const scan *s, running_sum *sum, const sbi_lines *block, sbi_view to)
{
    const double specials[] = {0, INFINITY, -INFINITY, sbi_f64_of_bits(SBI_NAN_F64)};
    double values[SBI_TILE] SBI_ALIGNED;
    double results[SBI_TILE] SBI_ALIGNED;
    sbi_exact_rows[s->variant]->widen(block->x.type, block->n, block->x.data, values);
    unsigned met = sum->infinities;
    for (size_t i = met ? 0 : scan_finite(s, sum, block->n, values, results); i < block->n; i++) {
        met |= sbi_infinities_of(values[i]);
        results[i] = specials[met];
    }
    sum->infinities = met;
    sbi_store_results(s->variant, block->n, results, to);
}

static void scan_row(void *context, const sbi_lines *row, size_t start, size_t j)
{
    scan *s = context;
    for (size_t i = 0; i < row->n; i += SBI_TILE) {
        sbi_lines block = sbi_block(row, i, SBI_TILE, 0, 1);
        scan_block(s, &s->sums[j], &block, sbi_from(s->results, j, start + i));
    }
}

/* Scans lines side by side for as long as all their sums are exact. Returns how far that was,
 * and leaves the sums there in `sums`. */
static SBI_NOINLINE size_t scan_columns(const scan *s, const sbi_lines *lines, sbi_estimates *sums)
{
    double values[SBI_TILE] SBI_ALIGNED;
    sbi_estimates spare;
    sbi_estimates *const turns[2] = {sums, &spare};
    memset(values, 0, sbi_padded_width(lines->width) * sizeof(double));
    size_t i = 0;
    for (; i < lines->n; i++) {
        sbi_estimates *after = turns[(i + 1) % 2];
        sbi_stage(s->variant, 1, lines->width, sbi_view_of(values, SB_F64, 0, 1),
                  sbi_transposed(sbi_from(lines->x, 0, i)));
        if (!sbi_scans[s->variant]->across(lines->width, values, turns[i % 2], after))
            break;
        sbi_scans[s->variant]->round(s->results.type, lines->width, after, values);
        sbi_store_results(s->variant, lines->width, values,
                          sbi_transposed(sbi_from(s->results, 0, i)));
    }
    if (i % 2 == 1 && i < lines->n)
        *sums = spare;
    return i;
}

void sbi_scan_tile(size_t variant, const sbi_lines *lines, const sbi_view *results)
{
    scan s;
    s.variant = variant;
    s.goal = sbi_goal_of(SB_SUM, (int)results->type, 0, 0);
    s.results = *results;
    sbi_estimates sums;
    size_t padded = sbi_padded_width(lines->width);
    memset(sums.hi, 0, padded * sizeof(double));
    memset(sums.lo, 0, padded * sizeof(double));
    size_t done = 0;
    if (sbi_are_short_columns(lines) || (lines->width >= FEWEST_COLUMNS && lines->x.row == 1))
        done = scan_columns(&s, lines, &sums);

    for (size_t j = 0; j < lines->width && done < lines->n; j += GROUP) {
        sbi_lines group = sbi_block(lines, done, lines->n, j, GROUP);
        s.results = sbi_from(*results, j, done);
        for (size_t k = 0; k < group.width; k++) {
            s.sums[k].estimate = (sbi_estimate){sums.hi[j + k], sums.lo[j + k], 0};
            s.sums[k].infinities = sbi_infinities_of(sums.hi[j + k]);
        }
        sbi_visit_blocks(&group, scan_row, NULL, &s);
    }
}
