/* For lane units: a complex update of one column. A vector holds both parts of LANES / 2 rows of A,
 * and the two rows of a tile take the real and the imaginary parts of x. */
#ifndef SBI_BLAS_COMPLEX_COLUMN_H
#define SBI_BLAS_COMPLEX_COLUMN_H

#include "src/blas/elements.h"

enum { STAGED_STEPS = 16 };

/* Up to STAGED_STEPS steps of the panel from row i on. The diagonal is not among them, or else no
 * other is. */
SBI_INLINE void extend_complex_panel(tile t, const sbi_update *u, size_t i, sbi_range steps,
                                     const real *conjugating)
{
    real staged[STAGED_STEPS * MAX_LANES] SBI_ALIGNED;
    sbi_range rows = sbi_range_of(i, LANES / 2);
    sbi_matrix mirror = sbi_flipped(u->a);
    const sbi_matrix *a = sbi_is_plain(&u->a, rows, steps)     ? &u->a
                          : sbi_is_plain(&mirror, rows, steps) ? &mirror
                                                               : NULL;
    bool in_place = a != NULL && a->row == 2;
    for (size_t r = 0; !in_place && r < rows.count; r++) {
        const real *from = a != NULL ? place(a, i + r, steps.first) : NULL;
        for (size_t p = 0; a != NULL && p < steps.count; p++)
            memcpy(staged + p * LANES + 2 * r, from + (ptrdiff_t)p * a->column, sizeof(number));
        for (size_t p = 0; a == NULL && p < steps.count; p++) {
            number z = element(2, &u->a, i + r, steps.first + p);
            memcpy(staged + p * LANES + 2 * r, &z, sizeof z);
        }
    }
    const real *b = in_place ? place(a, i, steps.first) : staged;
    ptrdiff_t step = in_place ? a->column : (ptrdiff_t)LANES;
    const real *x = place(&u->b, u->columns.first, steps.first);
    bool conjugates = a == &mirror && a->hermitian;
    for (ptrdiff_t p = 0; !conjugates && p < (ptrdiff_t)steps.count; p++)
        extend_chains(t, x + p * u->b.column, 1, load(b + p * step));
    for (ptrdiff_t p = 0; conjugates && p < (ptrdiff_t)steps.count; p++)
        extend_chains(t, x + p * u->b.column, 1, mul(load(b + p * step), load(conjugating)));
}

static void sum_complex_panel(const sbi_update *u, size_t i, const real *conjugating, real *sums)
{
    real group[2 * MAX_LANES], total[2 * MAX_LANES];
    vreal by_re = splat((real)0), by_im = splat((real)0);
    tile t = {2, {&by_re, &by_im}};
    size_t end = sbi_end(u->steps), past_diagonal = i + LANES / 2;
    for (size_t p = u->steps.first; p < end;) {
        size_t part_end = !u->a.mirrored || p >= past_diagonal ? end : p < i ? i : past_diagonal;
        size_t done = p - u->steps.first;
        size_t steps = sbi_least(part_end - p, STAGED_STEPS - done % STAGED_STEPS);
        extend_complex_panel(t, u, i, sbi_range_of(p, steps), conjugating);
        p += steps;
        if ((done + steps) % SBI_STRETCH == 0 || p == end)
            end_stretch(t, done + steps - 1, p == end, group, total);
    }
    store_chains(t, sums);
}

static bool update_complex_column(const sbi_update *u)
{
    size_t half = LANES / 2;
    if (u->rows.count < half || half == 0) {
        update_plainly(u);
        return true;
    }
    if (u->a.row == 2 && !u->a.mirrored && u->steps.count > SBI_MOST_STEPS_ACROSS)
        return false;
    real conjugating[MAX_LANES], sums[2 * MAX_LANES];
    for (size_t l = 0; l < LANES; l++)
        conjugating[l] = l % 2 == 0 ? 1 : -1;
    for (size_t i = u->rows.first; i < sbi_end(u->rows);) {
        size_t first = sbi_least(i, sbi_end(u->rows) - half); /* the last panel overlaps */
        sum_complex_panel(u, first, conjugating, sums);
        for (; i < first + half; i++) {
            const real *s = sums + 2 * (i - first);
            const real parts[] = {s[0], s[LANES], s[1], s[LANES + 1]};
            finish_complex(u, i, u->columns.first, 1, parts, 2);
        }
    }
    return true;
}

#endif
