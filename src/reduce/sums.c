/* The driver of sums and what follows from them: estimate, and where that leaves the rounding open,
 * add the line again exactly. */
#define LANES_DEPTH 1
#include "kernels/reduce/estimate.h"

#include <pthread.h>

#include "src/reduce/drivers.h"
#include "src/reduce/internal.h"

SBI_VARIANT_TABLE(const sbi_sum_loops, sbi_narrow_sums);
SBI_VARIANT_TABLE(const sbi_sum_loops, sbi_wide_sums);
SBI_VARIANT_TABLE(const sbi_decision_loops, sbi_decisions);
SBI_VARIANT_TABLE(const sbi_exact_loops, sbi_exact_rows);

static const sbi_sum_loops *sum_loops(sb_type type, size_t variant)
{
    return (type == SB_F64 ? sbi_wide_sums : sbi_narrow_sums)[variant];
}

/* Exact sums */

typedef struct {
    sbi_terms terms;
    sbi_exact *sum;
    sbi_exact *squares;
    size_t n;
    pthread_mutex_t lock;
} exact_job;

static void add_block(void *context, const sbi_lines *block, size_t i, size_t j)
{
    (void)i;
    (void)j;
    const exact_job *job = context;
    const sbi_exact_loops *loops = sbi_exact_rows[sbi_variant()];
    (loops->add)(job->sum, block->type, job->terms, block->n, block->x.at, block->y.at);
    if (job->squares != NULL)
        (loops->add)(job->squares, block->type, SBI_SQUARES, block->n, block->x.at, NULL);
}

static void add_stretch(void *context, const sbi_lines *stretch, size_t i, size_t j)
{
    (void)i;
    (void)j;
    exact_job *job = context;
    if (stretch->n == job->n) {
        sbi_visit_blocks(stretch, add_block, NULL, job);
        return;
    }
    sbi_exact sum;
    sbi_exact squares;
    sbi_exact_clear(&sum);
    sbi_exact_clear(&squares);
    exact_job own = {.terms = job->terms, .sum = &sum, .squares = job->squares ? &squares : NULL};
    sbi_visit_blocks(stretch, add_block, NULL, &own);
    pthread_mutex_lock(&job->lock);
    sbi_exact_merge(job->sum, &sum);
    if (job->squares != NULL)
        sbi_exact_merge(job->squares, &squares);
    pthread_mutex_unlock(&job->lock);
}

void sbi_add_line(const sbi_lines *line, sbi_terms terms, sbi_exact *sum, sbi_exact *squares)
{
    exact_job job = {terms, sum, squares, line->n, PTHREAD_MUTEX_INITIALIZER};
    sbi_visit_stretches(line, add_stretch, &job);
}

static SBI_NOINLINE double exact_result(const sbi_goal *goal, const sbi_lines *line, bool threaded)
{
    sbi_exact sum;
    sbi_exact squares;
    sbi_exact_clear(&sum);
    sbi_exact_clear(&squares);
    exact_job job = {
        .terms = goal->terms, .sum = &sum, .squares = goal->variance ? &squares : NULL};
    if (threaded)
        sbi_add_line(line, job.terms, job.sum, job.squares);
    else
        sbi_visit_blocks(line, add_block, NULL, &job);
    return sbi_exact_result(goal, &sum, &squares);
}

/* One contiguous row */

SBI_INLINE double row_result(const sbi_goal *goal, sb_type type, const char *x, const char *y)
{
    size_t variant = sbi_variant();
    const sbi_sum_loops *loops = sum_loops(type, variant);
    size_t n = goal->count;
    size_t count = sbi_least(n, SBI_ROW_BLOCK);
    sbi_estimate sum = loops->row(type, goal->terms, count, x, y);
    sbi_estimate squares = {0, 0, 0};
    if (goal->variance)
        squares = loops->row(type, SBI_SQUARES, count, x, NULL);
    for (size_t i = count; i < n; i += count) {
        size_t offset = i * (size_t)sbi_element_size(type);
        count = sbi_least(n - i, SBI_ROW_BLOCK);
        sbi_estimate more = loops->row(type, goal->terms, count, x + offset, y ? y + offset : NULL);
        add_estimate(&sum.hi, &sum.lo, &sum.error, more.hi, more.lo, more.error);
        if (goal->variance) {
            more = loops->row(type, SBI_SQUARES, count, x + offset, NULL);
            add_estimate(&squares.hi, &squares.lo, &squares.error, more.hi, more.lo, more.error);
        }
    }
    double result = sbi_decisions[variant]->one(goal, &sum, &squares);
    if (SBI_LIKELY(!isnan(result)))
        return result;
    sbi_lines line = sbi_one_line(type, n, x, 1, y, y != NULL);
    return exact_result(goal, &line, false);
}

double sbi_row_result(const sbi_goal *goal, sb_type type, const void *x, const void *y)
{
    return row_result(goal, type, x, y);
}

float sbi_row_sum_f32(size_t n, const float *x)
{
    sbi_goal goal = sbi_goal_of(SB_SUM, SB_F32, n, 0);
    return (float)sbi_row_result(&goal, SB_F32, x, NULL);
}

double sbi_row_sum_f64(size_t n, const double *x)
{
    sbi_goal goal = sbi_goal_of(SB_SUM, SB_F64, n, 0);
    return sbi_row_result(&goal, SB_F64, x, NULL);
}

float sbi_row_mean_f32(size_t n, const float *x)
{
    sbi_goal goal = sbi_goal_of(SB_MEAN, SB_F32, n, 0);
    return (float)sbi_row_result(&goal, SB_F32, x, NULL);
}

double sbi_row_mean_square_f32(size_t n, const float *x)
{
    sbi_goal goal = sbi_goal_of(SB_MEAN, SBI_LONG_RANGE_F32, n, 0);
    goal.terms = SBI_SQUARES;
    return sbi_row_result(&goal, SB_F32, x, NULL);
}

/* Tiles */

typedef struct {
    const sbi_goal *goal;
    const sbi_sum_loops *loops;
    sbi_estimates sums[2]; /* of the goal's terms, and for a variance of the squares */
} tile;

static size_t sum_count(const tile *t)
{
    return t->goal->variance ? 2 : 1;
}

static sbi_terms terms_of(const tile *t, size_t which)
{
    return which == 0 ? t->goal->terms : SBI_SQUARES;
}

static void include_estimate(sbi_estimates *totals, size_t j, sbi_estimate e, bool replace)
{
    if (!replace)
        add_estimate(&e.hi, &e.lo, &e.error, totals->hi[j], totals->lo[j], totals->error[j]);
    totals->hi[j] = e.hi;
    totals->lo[j] = e.lo;
    totals->error[j] = e.error;
}

static void estimate_row(void *context, const sbi_lines *block, size_t i, size_t j)
{
    tile *t = context;
    for (size_t k = 0; k < sum_count(t); k++) {
        sbi_estimate e =
            t->loops->row(block->type, terms_of(t, k), block->n, block->x.at, block->y.at);
        include_estimate(&t->sums[k], j, e, i == 0);
    }
}

static void estimate_columns(void *context, const sbi_lines *block, size_t i, size_t j)
{
    tile *t = context;
    for (size_t k = 0; k < sum_count(t); k++)
        t->loops->columns(terms_of(t, k), block, i == 0, &t->sums[k], j);
}

typedef struct {
    tile whole;
    bool started;
    pthread_mutex_t lock;
} shared_tile;

/* Stretches join in any order: that changes the estimates, never the results. */
static SBI_NOINLINE void estimate_apart(shared_tile *shared, const sbi_lines *stretch)
{
    tile own;
    own.goal = shared->whole.goal;
    own.loops = shared->whole.loops;
    sbi_visit_blocks(stretch, estimate_row, estimate_columns, &own);
    pthread_mutex_lock(&shared->lock);
    for (size_t k = 0; k < sum_count(&own); k++) {
        for (size_t j = 0; j < stretch->width; j++) {
            sbi_estimate e = {own.sums[k].hi[j], own.sums[k].lo[j], own.sums[k].error[j]};
            include_estimate(&shared->whole.sums[k], j, e, !shared->started);
        }
    }
    shared->started = true;
    pthread_mutex_unlock(&shared->lock);
}

static void estimate_stretch(void *context, const sbi_lines *stretch, size_t i, size_t j)
{
    (void)i;
    (void)j;
    shared_tile *shared = context;
    if (stretch->n == shared->whole.goal->count)
        sbi_visit_blocks(stretch, estimate_row, estimate_columns, &shared->whole);
    else
        estimate_apart(shared, stretch);
}

/* Returns whether every result is decided. */
static SBI_NOINLINE bool estimate_tile(const sbi_goal *goal, const sbi_lines *lines, double *values)
{
    size_t variant = sbi_variant();
    shared_tile shared;
    shared.whole.goal = goal;
    shared.whole.loops = sum_loops(lines->type, variant);
    shared.started = false;
    shared.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    sbi_visit_stretches(lines, estimate_stretch, &shared);
    const sbi_estimates *sums = shared.whole.sums;
    return sbi_decisions[variant]->tile(goal, lines->width, &sums[0], &sums[1], values);
}

void sbi_sum_tile(const sbi_goal *goal, const sbi_lines *lines, const sbi_results *results)
{
    double values[SBI_TILE] SBI_ALIGNED;
    if (lines->n == 0 || !estimate_tile(goal, lines, values)) {
        for (size_t j = 0; j < lines->width; j++) {
            if (lines->n == 0 || isnan(values[j])) {
                sbi_lines line = sbi_block(lines, 0, lines->n, j, 1);
                values[j] = exact_result(goal, &line, true);
            }
        }
    }
    sbi_store_results(lines->width, values, results->type, results->at, results->across);
}
