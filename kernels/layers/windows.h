/* The chains of a convolution, which read their windows where they lie. They are those of the
 * matrix product, with a table of offsets in place of each stride. */
#ifndef SBI_KERNELS_LAYERS_WINDOWS_H
#define SBI_KERNELS_LAYERS_WINDOWS_H

#include "kernels/layers/parameters.h"
#include "kernels/linalg/chain.h"

/* A last tile with too few rows repeats one, and drops its result. */
SBI_INLINE void run_tiles(bool depthwise, sbi_chains c)
{
    vreal t0, t1, t2, t3, t4, t5;
    tile t = {SBI_TILE_ROWS, {&t0, &t1, &t2, &t3, &t4, &t5}};
    for (size_t first = 0; first < c.row_count; first += SBI_TILE_ROWS) {
        const real *x[SBI_TILE_ROWS];
        UNROLL(6)
        for (size_t i = 0; i < SBI_TILE_ROWS; i++)
            x[i] = (const real *)c.x + c.rows[sbi_least(first + i, c.row_count - 1)].in_x;
        begin_chains(t, false, NULL);
        UNROLL(2)
        for (const sbi_place *step = c.steps; step < c.steps + c.step_count; step++) {
            vreal b = load((const real *)c.b + step->packed);
            UNROLL(6)
            for (size_t i = 0; i < SBI_TILE_ROWS; i++)
                *t.row[i] = depthwise ? mul_add(b, load(x[i] + step->in_x), *t.row[i])
                                      : mul_add(b, x[i][step->in_x], *t.row[i]);
        }
        UNROLL(6)
        for (size_t i = 0; i < SBI_TILE_ROWS; i++) {
            if (first + i < c.row_count) {
                real *y = (real *)c.y + c.rows[first + i].packed;
                vreal addend = load(c.addend != NULL ? (const real *)c.addend : y);
                store(y, end_chain_adding(*t.row[i], 1, 1, addend));
            }
        }
    }
}

static void run_chains(const sbi_chains *c)
{
    if (c->depthwise)
        run_tiles(true, *c);
    else
        run_tiles(false, *c);
}

#endif
