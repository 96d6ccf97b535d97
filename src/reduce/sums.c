/* The driver of sums and what follows from them: estimate, and where that leaves the rounding open,
 * add the line again exactly. */
#define LANES_DEPTH 1
#include "kernels/reduce/estimate.h"

#include <pthread.h>

#include "src/reduce/plan.h"

typedef struct {
    const sbi_goal *goal;
    const sbi_sum_loops *loops;
    bool started;          /* whether the first rows add to the sums, or replace them */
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
        include_estimate(&t->sums[k], j, e, i == 0 && !t->started);
    }
}

static void estimate_columns(void *context, const sbi_lines *block, size_t i, size_t j)
{
    tile *t = context;
    for (size_t k = 0; k < sum_count(t); k++)
        t->loops->columns(terms_of(t, k), block, i == 0 && !t->started, &t->sums[k], j);
}

static bool is_dense(const sbi_lines *lines, const sbi_operand *operand)
{
    ptrdiff_t size = sbi_element_size(lines->type);
    return operand->at == NULL ||
           (operand->across == size && operand->along == (ptrdiff_t)lines->width * size);
}

/* How many rows of a tall, narrow matrix to read as one, so that they fill the lanes. */
static size_t rows_to_join(const sbi_lines *lines)
{
    enum { FEWEST_ELEMENTS = 32 * SBI_TILE }; /* to repay adding up the columns that result */
    size_t rows = 1;
    if (lines->width > 1 && is_dense(lines, &lines->x) && is_dense(lines, &lines->y) &&
        lines->n * lines->width >= FEWEST_ELEMENTS) {
        while (2 * rows * lines->width <= SBI_TILE)
            rows *= 2;
    }
    return rows;
}

static void estimate_lines(tile *t, const sbi_lines *lines)
{
    size_t rows = rows_to_join(lines);
    sbi_lines joined = *lines;
    joined.n /= rows;
    joined.width *= rows;
    joined.x.along *= (ptrdiff_t)rows;
    joined.y.along *= (ptrdiff_t)rows;
    t->started = false;
    sbi_visit_blocks(&joined, estimate_row, estimate_columns, t);
    t->started = true;
    for (size_t k = 0; k < sum_count(t); k++) {
        for (size_t j = joined.width; j-- > lines->width;)
            include_estimate(&t->sums[k], j - lines->width, sbi_estimate_at(&t->sums[k], j), false);
    }
    if (joined.n * rows < lines->n) {
        sbi_lines rest = sbi_block(lines, joined.n * rows, rows, 0, lines->width);
        sbi_visit_blocks(&rest, estimate_row, estimate_columns, t);
    }
}

typedef struct {
    tile whole;
    pthread_mutex_t lock;
} shared_tile;

/* Stretches join in any order: that changes the estimates, never the results. */
static SBI_NOINLINE void estimate_apart(shared_tile *shared, const sbi_lines *stretch)
{
    tile *whole = &shared->whole;
    tile own;
    own.goal = whole->goal;
    own.loops = whole->loops;
    estimate_lines(&own, stretch);
    pthread_mutex_lock(&shared->lock);
    for (size_t k = 0; k < sum_count(&own); k++) {
        for (size_t j = 0; j < stretch->width; j++)
            include_estimate(&whole->sums[k], j, sbi_estimate_at(&own.sums[k], j), !whole->started);
    }
    whole->started = true;
    pthread_mutex_unlock(&shared->lock);
}

static void estimate_stretch(void *context, const sbi_lines *stretch, size_t i, size_t j)
{
    (void)i;
    (void)j;
    shared_tile *shared = context;
    if (stretch->n == shared->whole.goal->count)
        estimate_lines(&shared->whole, stretch);
    else
        estimate_apart(shared, stretch);
}

/* Returns whether every result is decided. */
static SBI_NOINLINE bool estimate_tile(const sbi_goal *goal, const sbi_lines *lines, double *values)
{
    shared_tile shared;
    shared.whole.goal = goal;
    shared.whole.loops = sbi_sum_loops_for(lines->type);
    shared.whole.started = false;
    shared.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    sbi_visit_stretches(lines, estimate_stretch, &shared);
    const sbi_estimates *sums = shared.whole.sums;
    return sbi_decisions[sbi_variant()]->tile(goal, lines->width, &sums[0], &sums[1], values);
}

void sbi_sum_tile(const sbi_goal *goal, const sbi_lines *lines, const sbi_results *results)
{
    double values[SBI_TILE] SBI_ALIGNED;
    if (lines->n == 0 || !estimate_tile(goal, lines, values)) {
        for (size_t j = 0; j < lines->width; j++) {
            if (lines->n == 0 || isnan(values[j])) {
                sbi_lines line = sbi_block(lines, 0, lines->n, j, 1);
                values[j] = sbi_line_result(goal, &line, true);
            }
        }
    }
    sbi_store_results(lines->width, values, results->type, results->at, results->across);
}
