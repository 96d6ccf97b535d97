/* What the lane units offer the plan. Rows and columns are blocks from sbi_visit_blocks(). */
#ifndef SBI_REDUCE_LOOPS_H
#define SBI_REDUCE_LOOPS_H

#include "kernels/reduce/goal.h"
#include "src/base/target.h"
#include "src/reduce/exact.h"
#include "src/reduce/lines.h"

/* The most lines that are reduced side by side: a multiple of any LANES. */
enum { SBI_TILE = 256 };

typedef struct {
    double hi[SBI_TILE] SBI_ALIGNED;
    double lo[SBI_TILE];
    double error[SBI_TILE];
} sbi_estimates;

static inline sbi_estimate sbi_estimate_at(const sbi_estimates *estimates, size_t j)
{
    sbi_estimate estimate = {estimates->hi[j], estimates->lo[j], estimates->error[j]};
    return estimate;
}

/* How much of a tile the vectors of any target may touch, for this many lines. */
static inline size_t sbi_padded_width(size_t width)
{
    enum { MOST_LANES = 64 };
    return sbi_round_up(width, MOST_LANES);
}

/* One set for f64 (sbi_wide_sums), and one for the other types (sbi_narrow_sums). A third
 * (sbi_surveys) has no plain_sum, and takes only the terms for which needs_survey() holds. */
typedef struct {
    sbi_estimate (*row)(sb_type type, sbi_terms terms, size_t n, const void *x, const void *y);

    /* A short cut for one block of f32 or f64, summed and rounded to the same type. Returns whether
     * the result, which it always writes, is right. */
    bool (*plain_sum)(sbi_terms terms, size_t n, const void *x, const void *y, void *result);

    /* Adds to the totals from `first` on, which is a multiple of LANES, or replaces them. May write
     * up to the next multiple. */
    void (*columns)(sbi_terms terms, const sbi_lines *block, bool replace, sbi_estimates *totals,
                    size_t first);
} sbi_sum_loops;

typedef struct {
    /* Sums or means of short columns of f32. Returns whether the results are right. */
    bool (*columns)(const sbi_lines *block, bool divided, float *results);
} sbi_short_loops;

/* The first two give NaN for a result that the estimates leave open. Only a variance reads
 * `squares`. */
typedef struct {
    double (*one)(const sbi_goal *goal, const sbi_estimate *sum, const sbi_estimate *squares);

    /* Returns whether all n are decided. `results` has room for SBI_TILE. */
    bool (*tile)(const sbi_goal *goal, size_t n, const sbi_estimates *sums,
                 const sbi_estimates *squares, double *results);

    /* Replaces the open results that surveys settle, and returns whether that is all of them. */
    bool (*settle)(const sbi_goal *goal, size_t n, const sbi_estimates *surveys, double *results);
} sbi_decision_loops;

/* For a row of any length. */
typedef struct {
    void (*add)(sbi_exact *sum, sb_type type, sbi_terms terms, size_t n, const void *x,
                const void *y);

    /* Pads `values` with zeros to a multiple of LANES. */
    void (*widen)(sb_type type, size_t n, const void *x, double *values);
} sbi_exact_loops;

/* Each takes at most SBI_TILE values, as widen() leaves them. */
typedef struct {
    /* Estimates each prefix of one line. */
    void (*along)(size_t n, const double *values, sbi_estimate start, sbi_estimates *prefixes);

    /* Adds one value to each of several exact estimates, and returns whether they stay exact. One
     * that has met an infinity or a NaN counts as exact, with that in its hi. */
    bool (*across)(size_t width, const double *values, const sbi_estimates *before,
                   sbi_estimates *after);

    /* From exact estimates to doubles that sbi_store_results() rounds correctly to this type. */
    void (*round)(sb_type type, size_t n, const sbi_estimates *exact, double *results);
} sbi_scan_loops;

/* The best element of each line so far: its rank (see kernels/reduce/rank.h) and index. */
typedef struct {
    uint64_t ranks[SBI_TILE] SBI_ALIGNED;
    uint64_t indices[SBI_TILE];
} sbi_leaders;

/* Each challenges the leaders from `first` on with a block whose indices start at `start`. */
typedef void sbi_extreme_loop(bool least, const sbi_lines *block, size_t start,
                              sbi_leaders *leaders, size_t first);
typedef struct {
    sbi_extreme_loop *row;
    sbi_extreme_loop *columns;
} sbi_extreme_loops;

#endif
