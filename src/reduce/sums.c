/* Sums and what follows from them: estimate, and where that leaves the rounding open,
 * add the line again exactly. */
#define LANES_DEPTH 1
#include "kernels/reduce/estimate.h"

#include "src/base/os.h"
#include "src/reduce/plan.h"

typedef struct {
    const sbi_goal *goal;
    const sbi_sum_loops *loops;
    const sbi_lines *lines;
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
            t->loops->row(block->x.type, terms_of(t, k), block->n, block->x.data, block->y.data);
        include_estimate(&t->sums[k], j, e, i == 0 && !t->started);
    }
}

static void estimate_columns(void *context, const sbi_lines *block, size_t i, size_t j)
{
    tile *t = context;
    for (size_t k = 0; k < sum_count(t); k++)
        t->loops->columns(terms_of(t, k), block, i == 0 && !t->started, &t->sums[k], j);
}

static bool is_dense(const sbi_lines *lines, const sbi_view *x)
{
    return x->data == NULL || (x->row == 1 && x->column == (ptrdiff_t)lines->width);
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
    t->started = false;
    if (rows == 1) {
        sbi_visit_blocks(lines, estimate_row, estimate_columns, t);
        return;
    }
    sbi_lines joined = *lines;
    joined.n /= rows;
    joined.width *= rows;
    joined.x.column *= (ptrdiff_t)rows;
    joined.y.column *= (ptrdiff_t)rows;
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

/* Pieces join in any order: that changes the estimates, never the results. */
static SBI_NOINLINE void estimate_apart(tile *whole, size_t first, size_t count)
{
    sbi_lines piece = sbi_block(whole->lines, first, count, 0, SBI_TILE);
    tile own;
    own.goal = whole->goal;
    own.loops = whole->loops;
    estimate_lines(&own, &piece);
    sbi_lock();
    for (size_t k = 0; k < sum_count(&own); k++) {
        for (size_t j = 0; j < piece.width; j++)
            include_estimate(&whole->sums[k], j, sbi_estimate_at(&own.sums[k], j), !whole->started);
    }
    whole->started = true;
    sbi_unlock();
}

static void estimate_piece(void *context, const sbi_call *worker, size_t first, size_t count)
{
    (void)worker;
    tile *whole = context;
    if (count == whole->lines->n)
        estimate_lines(whole, whole->lines);
    else
        estimate_apart(whole, first, count);
}

/* Returns whether every result is decided. */
static SBI_NOINLINE bool estimate_tile(const sbi_call *call, const sbi_goal *goal,
                                       const sbi_lines *lines, double *values)
{
    tile whole;
    whole.goal = goal;
    whole.loops = sbi_sum_loops_for(call->variant, lines->x.type);
    whole.lines = lines;
    whole.started = false;
    sbi_share_length(call, lines, estimate_piece, &whole);
    return sbi_decisions[call->variant]->tile(goal, lines->width, &whole.sums[0], &whole.sums[1],
                                              values);
}

void sbi_sum_tile(const sbi_call *call, const sbi_goal *goal, const sbi_lines *lines,
                  const sbi_view *results)
{
    double values[SBI_TILE] SBI_ALIGNED;
    if (lines->n == 0 || !estimate_tile(call, goal, lines, values)) {
        for (size_t j = 0; j < lines->width; j++) {
            if (lines->n == 0 || isnan(values[j])) {
                sbi_lines line = sbi_block(lines, 0, lines->n, j, 1);
                values[j] = sbi_line_result(call, goal, &line);
            }
        }
    }
    sbi_store_results(call->variant, lines->width, values, sbi_transposed(*results));
}
