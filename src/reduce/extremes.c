/* Minima, maxima and their indices. */
#define LANES_DEPTH 1
#include "kernels/reduce/rank.h"

#include "src/base/os.h"
#include "src/reduce/plan.h"

typedef struct {
    const sbi_extreme_loops *loops;
    bool least;
    size_t start; /* the index of a piece's first element */
    const sbi_lines *lines;
    sbi_leaders leaders;
} contest;

static void open_contest(contest *c, size_t variant, bool least, size_t start,
                         const sbi_lines *lines)
{
    c->loops = sbi_extremes[variant];
    c->least = least;
    c->start = start;
    c->lines = lines;
    for (size_t j = 0; j < sbi_padded_width(lines->width); j++) {
        c->leaders.ranks[j] = NO_RANK;
        c->leaders.indices[j] = 0;
    }
}

static void search_row(void *context, const sbi_lines *block, size_t i, size_t j)
{
    contest *c = context;
    c->loops->row(c->least, block, c->start + i, &c->leaders, j);
}

static void search_columns(void *context, const sbi_lines *block, size_t i, size_t j)
{
    contest *c = context;
    c->loops->columns(c->least, block, c->start + i, &c->leaders, j);
}

static void search_piece(void *context, const sbi_call *worker, size_t first, size_t count)
{
    contest *whole = context;
    if (count == whole->lines->n) {
        sbi_visit_blocks(whole->lines, search_row, search_columns, whole);
        return;
    }
    sbi_lines piece = sbi_block(whole->lines, first, count, 0, SBI_TILE);
    contest own;
    open_contest(&own, worker->variant, whole->least, first, &piece);
    sbi_visit_blocks(&piece, search_row, search_columns, &own);

    sbi_leaders *best = &whole->leaders;
    sbi_lock();
    for (size_t j = 0; j < piece.width; j++) {
        // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): the padded width covers j
        if (outranks(own.leaders.ranks[j], own.leaders.indices[j], best->ranks[j],
                     best->indices[j])) {
            best->ranks[j] = own.leaders.ranks[j];
            best->indices[j] = own.leaders.indices[j];
        }
    }
    sbi_unlock();
}

void sbi_extreme_tile(const sbi_call *call, sb_reduction operation, const sbi_lines *lines,
                      const sbi_view *results)
{
    contest c;
    open_contest(&c, call->variant, operation == SB_MIN || operation == SB_ARGMIN, 0, lines);
    sbi_share_length(call, lines, search_piece, &c);

    if (operation == SB_ARGMIN || operation == SB_ARGMAX) {
        sbi_copy_run(results->size, lines->width, results->data, results->row, c.leaders.indices,
                     1);
        return;
    }
    double values[SBI_TILE];
    for (size_t j = 0; j < lines->width; j++)
        // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): the padded width covers j
        values[j] = number_of_rank(c.leaders.ranks[j], c.least);
    sbi_store_results(call->variant, lines->width, values, sbi_transposed(*results));
}
