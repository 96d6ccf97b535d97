/* The blocked product, for LANES neighbouring columns.
 *
 * Each stretch of k has a chain of its own, as in chain.h. The chains of a group of stretches are
 * added in order, and then so are the groups. Sums wait in memory, like chains, so again no
 * blocking changes a bit. Taking a first term as it is, not added to +0, could change only a zero's
 * sign, which the recipe's last + 0 clears. */
#ifndef SBI_KERNELS_LINALG_STRETCH_H
#define SBI_KERNELS_LINALG_STRETCH_H

#include "kernels/linalg/chain.h"

SBI_INLINE void add_waiting(tile t, const real *waiting)
{
    UNROLL(6)
    for (size_t i = 0; i < SBI_TILE_ROWS; i++)
        if (i < t.rows)
            *t.row[i] = add(load(waiting + i * LANES), *t.row[i]);
}

/* Ends the stretch that has `step` in it. If it is the last, the tile is left with the whole sums;
 * otherwise with new chains. */
SBI_INLINE void end_stretch(tile t, size_t step, bool last, real *group, real *total)
{
    bool ends_group = last || step % SBI_GROUP >= SBI_GROUP - SBI_STRETCH;
    if (step % SBI_GROUP >= SBI_STRETCH)
        add_waiting(t, group);
    if (ends_group && step >= SBI_GROUP)
        add_waiting(t, total);
    if (last)
        return;
    store_chains(t, ends_group ? total : group);
    begin_chains(t, false, NULL);
}

#endif
