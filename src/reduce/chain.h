/* The loop that estimates sums, for a lane unit that has included kernels/reduce/narrow.h or
 * wide.h.
 *
 * Rows and columns run the same chain, in which each lane adds its own terms: a row steps from one
 * vector to the next and then joins its lanes, and columns step from one row to the next.
 *
 * Short sums are often exact ties, which no error bound decides. But every value on the way is a
 * multiple of the grain, the last place of the least element, and so is the error: a bound below
 * the grain proves that there is none. */
#ifndef SBI_REDUCE_CHAIN_H
#define SBI_REDUCE_CHAIN_H

#include "src/base/lanes/spans.h"
#include "src/reduce/loops.h"

enum { CACHE_LINE = 64 };

/* All but the pointers, the steps and the count of lanes are known when a chain is compiled. */
typedef struct {
    sb_type type;
    sbi_terms terms;
    bool grained;
    span lanes; /* of each term, from its address on */
    const char *x;
    const char *y;
    ptrdiff_t x_step;
    ptrdiff_t y_step;
    size_t lookahead; /* in steps */
} chain;

SBI_INLINE chain chain_over(sb_type type, sbi_terms terms, const char *x, ptrdiff_t x_step,
                            const char *y, ptrdiff_t y_step, size_t lookahead)
{
    chain c = {type, terms, false, whole_span(0), x, y, x_step, y_step, lookahead};
    return c;
}

SBI_INLINE void prefetch_vector(const chain *c, const char *at, ptrdiff_t step)
{
    if (MAX_LANES == 1)
        return;
    for (size_t b = 0; b < LANES * (size_t)sbi_element_size(c->type); b += CACHE_LINE)
        __builtin_prefetch((const void *)((uintptr_t)at + (uintptr_t)step * c->lookahead + b));
}

/* Types other than f64 keep their least element in narrow lanes, which is half the work. */
SBI_INLINE void note_least(sb_type type, const char *at, span s, vf32 *least_f32, vf64 *least)
{
    if (type == SB_F64)
        *least = least_nonzero_f64(load_as_f64(type, at, s), *least);
    else
        *least_f32 = least_nonzero_f32(load_as_f32(type, at, s), *least_f32);
}

/* Reads the factors of term i: returns x, and stores y. */
SBI_INLINE vf64 read_term(const chain *c, size_t i, vf64 *y, vf32 *least_f32, vf64 *least)
{
    const char *at = c->x + (ptrdiff_t)i * c->x_step;
    vf64 x = load_as_f64(c->type, at, c->lanes);
    if (c->grained)
        note_least(c->type, at, c->lanes, least_f32, least);
    prefetch_vector(c, at, c->x_step);
    *y = x;
    if (c->terms == SBI_PRODUCTS) {
        at = c->y + (ptrdiff_t)i * c->y_step;
        *y = load_as_f64(c->type, at, c->lanes);
        prefetch_vector(c, at, c->y_step);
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
        if (c->terms == SBI_PRODUCTS && c->type != SB_F64) { /* exact, and it frees registers */
            x0 = mul(x0, y0);
            y0 = splat(1.0);
        }
        vf64 x1 = read_term(c, i + 1, &y1, &least_f32, least);
        add_two_terms(products, x1, y1, x0, y0, hi, lo, spread);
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

#endif
