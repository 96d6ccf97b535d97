/* Sums and what follows from them: estimate; where that leaves many results open, survey; and add
 * the lines that are still open again, exactly. */
#define LANES_DEPTH 1
#include "kernels/reduce/survey.h"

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

static void run_tile(const sbi_call *call, tile *t)
{
    t->started = false;
    sbi_share_length(call, t->lines, estimate_piece, t);
}

/* A survey reads the whole tile, which takes as long as adding a few of its lines exactly. It is of
 * no help with ties. */
static bool repays_survey(const tile *t, const double *values)
{
    enum { ONE_IN = 64 };
    const double *hi = t->sums[0].hi;
    size_t width = t->lines->width, likely = 0;
    for (size_t j = 0; j < width && likely * ONE_IN < width; j++)
        likely += isnan(values[j]) && (t->goal->variance || !isnormal(hi[j]));
    return likely * ONE_IN >= width;
}

/* Lists the lines that are left open, and returns their count. */
static SBI_NOINLINE size_t estimate_tile(const sbi_call *call, const sbi_goal *goal,
                                         const sbi_lines *lines, double *values, uint16_t *open)
{
    const sbi_decision_loops *decisions = sbi_decisions[call->variant];
    tile t;
    t.goal = goal;
    t.loops = sbi_sum_loops_for(call->variant, lines->x.type);
    t.lines = lines;
    run_tile(call, &t);
    if (decisions->tile(goal, lines->width, &t.sums[0], &t.sums[1], values))
        return 0;

    const sbi_estimates *surveys = &t.sums[0];
    bool surveyed = !needs_survey(goal, lines->x.type);
    if (!surveyed && repays_survey(&t, values)) {
        sbi_lines read = *lines;
        const sbi_goal one_sum = {.terms = sbi_prepare_survey(goal, &read)};
        t.goal = &one_sum;
        t.loops = sbi_surveys[call->variant];
        t.lines = &read;
        run_tile(call, &t);
        surveyed = true;
    }
    if (surveyed && decisions->settle(goal, lines->width, surveys, values))
        return 0;
    size_t count = 0;
    for (size_t j = 0; j < lines->width; j++) {
        if (isnan(values[j]) &&
            !(surveyed && is_settled(surveys->hi[j], surveys->lo[j], surveys->error[j])))
            open[count++] = (uint16_t)j;
    }
    return count;
}

static SBI_NOINLINE void sum_any_tile(const sbi_call *call, const sbi_goal *goal,
                                      const sbi_lines *lines, const sbi_view *results)
{
    double values[SBI_TILE] SBI_ALIGNED;
    uint16_t open[SBI_TILE];
    size_t count = lines->n == 0 ? lines->width : estimate_tile(call, goal, lines, values, open);
    for (size_t k = 0; k < count; k++) {
        size_t j = lines->n == 0 ? k : open[k];
        sbi_lines line = sbi_block(lines, 0, lines->n, j, 1);
        values[j] = sbi_line_result(call, goal, &line);
    }
    sbi_store_results(call->variant, lines->width, values, sbi_transposed(*results));
}

typedef struct {
    const sbi_short_loops *loops;
    bool divided;
    bool right;
    float *results;
} short_tile;

static void sum_short_block(void *context, const sbi_lines *block, size_t i, size_t j)
{
    (void)i;
    short_tile *t = context;
    t->right = t->right && t->loops->columns(block, t->divided, t->results + j);
}

/* Returns whether the results, which it may write either way, are right. */
static bool sum_short_tile(size_t variant, const sbi_goal *goal, const sbi_lines *lines,
                           const sbi_view *results)
{
    float staged[SBI_TILE] SBI_ALIGNED;
    short_tile t = {sbi_short_sums[variant], goal->divided, true,
                    results->row == 1 ? (float *)results->data : staged};
    sbi_visit_blocks(lines, NULL, sum_short_block, &t);
    if (t.right && results->row != 1)
        sbi_copy_run(sizeof(float), lines->width, results->data, results->row, staged, 1);
    return t.right;
}

void sbi_sum_tile(const sbi_call *call, const sbi_goal *goal, const sbi_lines *lines,
                  const sbi_view *results)
{
    if (sbi_is_short_sum(goal, lines, results) &&
        sum_short_tile(call->variant, goal, lines, results))
        return;
    for (size_t j = 0; j < lines->width; j += SBI_TILE) {
        const sbi_lines part = sbi_block(lines, 0, lines->n, j, SBI_TILE);
        const sbi_view to = sbi_from(*results, j, 0);
        sum_any_tile(call, goal, &part, &to);
    }
}
