/* The recipe of a matrix product, for LANES neighbouring columns.
 *
 * Each output is one chain, t = fma(a, b, t) in increasing k. A tile runs the chains of up to
 * TILE_ROWS rows side by side, so that each vector of B, once loaded, serves them all. A chain may
 * stop at any k, wait in memory and go on, so no blocking changes a bit.
 */
#ifndef SBI_KERNELS_LINALG_CHAIN_H
#define SBI_KERNELS_LINALG_CHAIN_H

#include "kernels/linalg/tile.h"
#include "src/base/lanes/columns.h"

/* The chains of a tile, by pointer, since SVE vectors fit in no array. With a constant number of
 * rows they all stay in registers; for clang, only if the loops over them have constant bounds. */
typedef struct {
    size_t rows;
    vreal *row[SBI_TILE_ROWS];
} tile;

/* Starts the chains at +0, or takes them up again from `carried`. */
SBI_INLINE void begin_chains(tile t, bool resume, const real *carried)
{
    UNROLL(6)
    for (size_t i = 0; i < SBI_TILE_ROWS; i++)
        if (i < t.rows)
            *t.row[i] = resume ? load(carried + i * LANES) : splat((real)0);
}

/* One step of each chain: `a` is a column of A, and b a row of B. */
SBI_INLINE void extend_chains(tile t, const real *a, ptrdiff_t a_stride, vreal b)
{
    UNROLL(6)
    for (size_t i = 0; i < SBI_TILE_ROWS; i++)
        if (i < t.rows)
            *t.row[i] = mul_add(b, a[(ptrdiff_t)i * a_stride], *t.row[i]);
}

/* Some steps of each chain, from a B whose columns are contiguous. */
SBI_INLINE void extend_chains_transposing(tile t, size_t steps, const real *a, ptrdiff_t a_stride,
                                          const real *b, ptrdiff_t b_stride)
{
    mul_add_columns(steps, b, b_stride, t.rows, a, a_stride, t.row);
}

SBI_INLINE void store_chains(tile t, real *carried)
{
    UNROLL(6)
    for (size_t i = 0; i < SBI_TILE_ROWS; i++)
        if (i < t.rows)
            store(carried + i * LANES, *t.row[i]);
}

/* A chain that underflows can end at -0, which one more step of zero padding would turn into +0.
 * Adding +0 takes that step always. */
SBI_INLINE vreal end_chain(vreal t, real alpha)
{
    return one_nan(mul(add(t, (real)0), alpha));
}

SBI_INLINE vreal end_chain_adding(vreal t, real alpha, real beta, vreal c)
{
    return one_nan(mul_add(add(t, (real)0), alpha, mul(c, beta)));
}

#endif
