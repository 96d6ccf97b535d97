/* The driver of minima, maxima and their indices. */
#define LANES_DEPTH 1
#include "kernels/reduce/rank.h"

#include <pthread.h>

#include "src/reduce/plan.h"

typedef struct {
    const sbi_extreme_loops *loops;
    bool least;
    size_t start; /* the index of a stretch's first element */
    pthread_mutex_t lock;
    sbi_leaders leaders;
} contest;

static void open_contest(contest *c, bool least, size_t start, size_t width)
{
    c->loops = sbi_extremes[sbi_variant()];
    c->least = least;
    c->start = start;
    c->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    for (size_t j = 0; j < sbi_padded_width(width); j++) {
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

static void search_stretch(void *context, const sbi_lines *stretch, size_t i, size_t first)
{
    (void)first;
    contest *whole = context;
    contest own;
    open_contest(&own, whole->least, i, stretch->width);
    sbi_visit_blocks(stretch, search_row, search_columns, &own);

    sbi_leaders *best = &whole->leaders;
    pthread_mutex_lock(&whole->lock);
    for (size_t j = 0; j < stretch->width; j++) {
        if (outranks(own.leaders.ranks[j], own.leaders.indices[j], best->ranks[j],
                     best->indices[j])) {
            best->ranks[j] = own.leaders.ranks[j];
            best->indices[j] = own.leaders.indices[j];
        }
    }
    pthread_mutex_unlock(&whole->lock);
}

void sbi_extreme_tile(sb_reduction operation, const sbi_lines *lines, const sbi_results *results)
{
    contest c;
    open_contest(&c, operation == SB_MIN || operation == SB_ARGMIN, 0, lines->width);
    sbi_visit_stretches(lines, search_stretch, &c);

    if (operation == SB_ARGMIN || operation == SB_ARGMAX) {
        for (size_t j = 0; j < lines->width; j++)
            memcpy(results->at + (ptrdiff_t)j * results->across, &c.leaders.indices[j],
                   sizeof(int64_t));
        return;
    }
    double values[SBI_TILE];
    for (size_t j = 0; j < lines->width; j++)
        values[j] = number_of_rank(c.leaders.ranks[j], c.least);
    sbi_store_results(lines->width, values, results->type, results->at, results->across);
}
