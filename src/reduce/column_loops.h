/* For lane units: the estimates of adjacent columns. */
#ifndef SBI_REDUCE_COLUMN_LOOPS_H
#define SBI_REDUCE_COLUMN_LOOPS_H

#include "src/reduce/chain.h"

/* Between a load of the chains and a store. */
enum { ROWS_AT_ONCE = 8 };

typedef struct {
    double hi[SBI_TILE] SBI_ALIGNED;
    double lo[SBI_TILE];
    double spread[SBI_TILE];
    double least[SBI_TILE];
} column_chains;

/* Takes a span of columns through rows [begin, end). */
SBI_INLINE void advance_columns(chain c, span s, size_t begin, size_t end, column_chains *chains)
{
    size_t j = s.at;
    c.lanes = s.partial ? partial_span(0, s.count) : whole_span(0);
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
    ptrdiff_t size = sbi_element_size(type);
    chain c = chain_over(type, terms, block->x.data, block->x.column * size, block->y.data,
                         block->y.column * size, ROWS_AT_ONCE);
    c.grained = terms == SBI_VALUES;
    const size_t width = block->width;
    for (size_t i = 0; i < block->n; i += ROWS_AT_ONCE) {
        size_t end = sbi_least(i + ROWS_AT_ONCE, block->n);
        FOR_EACH_SPAN(s, width, { advance_columns(c, s, i, end, chains); });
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
    double scale = grain_scale(block->x.type);
    for (size_t j = 0; j < block->width; j += LANES) {
        vf64 hi = load(chains->hi + j);
        vf64 lo = block->x.type == SB_F64 ? load(chains->lo + j) : splat(0.0);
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
