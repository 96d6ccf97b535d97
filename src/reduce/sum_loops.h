/* The loops that estimate sums, for a lane unit that has included kernels/reduce/narrow.h or
 * wide.h.
 *
 * Rows and columns run the same chain, in which each lane adds its own terms: a row steps from one
 * vector to the next and then joins its lanes, and columns step from one row to the next.
 *
 * Short sums are often exact ties, which no error bound decides. But every value on the way is a
 * multiple of the grain, the last place of the least element, and so is the error: a bound below
 * the grain proves that there is none. */
#ifndef SBI_REDUCE_SUM_LOOPS_H
#define SBI_REDUCE_SUM_LOOPS_H

#include "src/reduce/loops.h"
#include "src/reduce/read.h"

enum {
    GRAINED_ROW = 512, /* longer rows tie too seldom to pay for finding their grain */
    ROWS_AT_ONCE = 8,  /* of columns, between a load of their chains and a store */
    CACHE_LINE = 64,
    ROW_LOOKAHEAD = 2048 /* bytes */
};

/* All but the pointers, strides and count are known when a chain is compiled. */
typedef struct {
    sb_type type;
    sbi_terms terms;
    bool grained;
    bool prefetched;
    bool partial;
    size_t count; /* of lanes, if partial */
    const char *x;
    const char *y;
    ptrdiff_t x_step;
    ptrdiff_t y_step;
    ptrdiff_t x_ahead; /* where to prefetch */
    ptrdiff_t y_ahead;
} chain;

SBI_INLINE void prefetch_vector(const chain *c, const char *at, ptrdiff_t ahead)
{
    if (LANES == 1 || !c->prefetched)
        return;
    for (size_t b = 0; b < LANES * (size_t)sbi_element_size(c->type); b += CACHE_LINE)
        __builtin_prefetch((const void *)((uintptr_t)at + (uintptr_t)ahead + b));
}

/* Reads the factors of term i: returns x, and stores y. */
SBI_INLINE vf64 read_term(const chain *c, size_t i, vf64 *y, vf32 *least_f32, vf64 *least)
{
    const char *at = c->x + (ptrdiff_t)i * c->x_step;
    vf64 x = read_wide(c->type, at, c->partial, c->count);
    if (c->grained && c->type == SB_F64)
        *least = least_nonzero_f64(x, *least);
    else if (c->grained)
        *least_f32 = least_nonzero_f32(read_narrow(c->type, at, c->partial, c->count), *least_f32);
    prefetch_vector(c, at, c->x_ahead);
    *y = x;
    if (c->terms == SBI_PRODUCTS) {
        at = c->y + (ptrdiff_t)i * c->y_step;
        *y = read_wide(c->type, at, c->partial, c->count);
        prefetch_vector(c, at, c->y_ahead);
    }
    return x;
}

/* Adds terms [begin, end). */
SBI_INLINE void run_chain(const chain *c, size_t begin, size_t end, vf64 *hi, vf64 *lo,
                          vf64 *spread, vf64 *least)
{
    bool products = c->terms != SBI_VALUES;
    vf32 least_f32 = splat(INFINITY);
    vf64 y0;
    vf64 y1;
    size_t i = begin;
    for (; i + 2 <= end; i += 2) {
        vf64 x0 = read_term(c, i, &y0, &least_f32, least);
        vf64 x1 = read_term(c, i + 1, &y1, &least_f32, least);
        add_two_terms(products, x0, y0, x1, y1, hi, lo, spread);
    }
    if (i < end) {
        vf64 x0 = read_term(c, i, &y0, &least_f32, least);
        add_two_terms(products, x0, y0, splat(0.0), splat(0.0), hi, lo, spread);
    }
    if (c->grained && c->type != SB_F64)
        *least = lesser(widen(least_f32), *least);
}

/* The grain is more than this times the least element. */
SBI_INLINE double grain_scale(sb_type type)
{
    return 1.0 / (double)(INT64_C(1) << SBI_FORMATS[type].precision);
}

SBI_INLINE sbi_estimate estimate_row(sb_type type, sbi_terms terms, bool grained, size_t n,
                                     const void *x, const void *y)
{
    ptrdiff_t step = (ptrdiff_t)LANES * sbi_element_size(type);
    size_t whole = n / LANES;
    chain c = {type,  terms,     grained,         !grained,
               false, n % LANES, (const char *)x, (const char *)y,
               step,  step,      ROW_LOOKAHEAD,   ROW_LOOKAHEAD};
    vf64 hi = splat(0.0);
    vf64 lo = hi;
    vf64 spread = hi;
    vf64 least = splat((double)INFINITY);
    run_chain(&c, 0, whole, &hi, &lo, &spread, &least);
    c.partial = true;
    if (c.count > 0)
        run_chain(&c, whole, whole + 1, &hi, &lo, &spread, &least);

    sbi_estimate total = join_lanes(terms != SBI_VALUES, n, hi, lo, spread);
    if (grained && total.error < least_lane(least) * grain_scale(type))
        total.error = 0;
    return total;
}

SBI_INLINE sbi_estimate row_of_type(sb_type type, sbi_terms terms, size_t n, const void *x,
                                    const void *y)
{
    if (terms == SBI_PRODUCTS)
        return estimate_row(type, SBI_PRODUCTS, false, n, x, y);
    if (terms == SBI_SQUARES)
        return estimate_row(type, SBI_SQUARES, false, n, x, y);
    if (n <= GRAINED_ROW)
        return estimate_row(type, SBI_VALUES, true, n, x, y);
    return estimate_row(type, SBI_VALUES, false, n, x, y);
}

typedef struct {
    double hi[SBI_TILE] SBI_ALIGNED;
    double lo[SBI_TILE];
    double spread[SBI_TILE];
    double least[SBI_TILE];
} column_chains;

/* Takes the vector of columns at j through rows [begin, end). */
SBI_INLINE void advance_columns(chain c, size_t j, size_t begin, size_t end, column_chains *chains)
{
    c.x += (ptrdiff_t)j * sbi_element_size(c.type);
    if (c.terms == SBI_PRODUCTS)
        c.y += (ptrdiff_t)j * sbi_element_size(c.type);
    vf64 hi = splat(0.0);
    vf64 lo = hi;
    vf64 spread = hi;
    vf64 least = splat((double)INFINITY);
    if (begin > 0) {
        hi = load(chains->hi + j);
        spread = load(chains->spread + j);
        if (c.type == SB_F64)
            lo = load(chains->lo + j);
        if (c.grained)
            least = load(chains->least + j);
    }
    run_chain(&c, begin, end, &hi, &lo, &spread, &least);
    store(chains->hi + j, hi);
    store(chains->spread + j, spread);
    if (c.type == SB_F64)
        store(chains->lo + j, lo);
    if (c.grained)
        store(chains->least + j, least);
}

SBI_INLINE void run_columns(sb_type type, sbi_terms terms, const sbi_lines *block,
                            column_chains *chains)
{
    ptrdiff_t x_step = block->x.along;
    ptrdiff_t y_step = block->y.along;
    chain c = {type,
               terms,
               terms == SBI_VALUES,
               true,
               false,
               block->width % LANES,
               block->x.at,
               block->y.at,
               x_step,
               y_step,
               (ptrdiff_t)((size_t)x_step * ROWS_AT_ONCE),
               (ptrdiff_t)((size_t)y_step * ROWS_AT_ONCE)};
    size_t whole = block->width - c.count;
    for (size_t i = 0; i < block->n; i += ROWS_AT_ONCE) {
        size_t end = sbi_least(i + ROWS_AT_ONCE, block->n);
        c.partial = false;
        for (size_t j = 0; j < whole; j += LANES)
            advance_columns(c, j, i, end, chains);
        c.partial = true;
        if (c.count > 0)
            advance_columns(c, whole, i, end, chains);
    }
}

SBI_INLINE void columns_of_type(sb_type type, sbi_terms terms, const sbi_lines *block,
                                column_chains *chains)
{
    if (terms == SBI_PRODUCTS)
        run_columns(type, SBI_PRODUCTS, block, chains);
    else if (terms == SBI_SQUARES)
        run_columns(type, SBI_SQUARES, block, chains);
    else
        run_columns(type, SBI_VALUES, block, chains);
}

SBI_INLINE void finish_columns(sbi_terms terms, const sbi_lines *block, const column_chains *chains,
                               bool replace, sbi_estimates *totals, size_t first)
{
    double scale = grain_scale(block->type);
    for (size_t j = 0; j < block->width; j += LANES) {
        vf64 hi = load(chains->hi + j);
        vf64 lo = block->type == SB_F64 ? load(chains->lo + j) : splat(0.0);
        vf64 error = chain_error(terms != SBI_VALUES, block->n, load(chains->spread + j));
        if (terms == SBI_VALUES)
            error = drop(lt(error, mul(load(chains->least + j), scale)), error);
        size_t k = first + j;
        if (!replace)
            add_estimate(&hi, &lo, &error, load(totals->hi + k), load(totals->lo + k),
                         load(totals->error + k));
        store(totals->hi + k, hi);
        store(totals->lo + k, lo);
        store(totals->error + k, error);
    }
}

#endif
