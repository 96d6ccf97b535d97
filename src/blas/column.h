/* For lane units: an update of one column, which is dot, gemv or symv. Nothing is packed, since
 * each element of A is used once. */
#ifndef SBI_BLAS_COLUMN_H
#define SBI_BLAS_COLUMN_H

#include "src/blas/complex_column.h"

/* The chains of LANES whole stretches of two dense vectors, one in each lane. */
static void chain_stretches(const real *a, const real *x, real *chains)
{
    enum { STEPS = 16 };
    real from_a[STEPS * MAX_LANES] SBI_ALIGNED;
    real from_x[STEPS * MAX_LANES] SBI_ALIGNED;
    vreal t = splat((real)0);
    for (size_t p = 0; p < SBI_STRETCH; p += STEPS) {
        copy_columns(STEPS, a + p, SBI_STRETCH, from_a, LANES);
        copy_columns(STEPS, x + p, SBI_STRETCH, from_x, LANES);
        for (size_t q = 0; q < STEPS; q++)
            t = mul_add(load(from_a + q * LANES), load(from_x + q * LANES), t);
    }
    store(chains, t);
}

/* The chains of the up to four stretches in n steps. One that has ended repeats the first. */
static void chain_few_stretches(size_t n, const real *a, ptrdiff_t a_stride, const real *x,
                                ptrdiff_t x_stride, real *chains)
{
    real t[4] = {0};
    for (size_t p = 0; p < sbi_least(n, SBI_STRETCH);) {
        size_t live = sbi_pieces(n - p, SBI_STRETCH);
        size_t end = sbi_least(n - (live - 1) * SBI_STRETCH, SBI_STRETCH);
        ptrdiff_t at[4];
        for (size_t s = 0; s < 4; s++)
            at[s] = s < live ? (ptrdiff_t)(s * SBI_STRETCH) : 0;
        for (; p < end; p++, a += a_stride, x += x_stride) {
            UNROLL(4)
            for (size_t s = 0; s < 4; s++)
                t[s] = fused(a[at[s] * a_stride], x[at[s] * x_stride], t[s]);
        }
        UNROLL(4)
        for (size_t s = 0; s < 4; s++)
            if (s < live)
                chains[s] = t[s];
    }
}

static real dot(size_t n, const real *a, ptrdiff_t a_stride, const real *x, ptrdiff_t x_stride)
{
    real group = 0, total = 0;
    if (n <= SBI_STRETCH) {
        for (; n > 0; n--, a += a_stride, x += x_stride)
            total = fused(*a, *x, total);
        return total + 0;
    }
    for (size_t p = 0; p < n;) {
        real chains[MAX_LANES + 4];
        size_t steps = LANES * SBI_STRETCH;
        if (LANES >= 4 && a_stride == 1 && x_stride == 1 && n - p >= steps) {
            chain_stretches(a + p, x + p, chains);
        } else {
            steps = sbi_least(n - p, 4 * SBI_STRETCH);
            chain_few_stretches(steps, a + (ptrdiff_t)p * a_stride, a_stride,
                                x + (ptrdiff_t)p * x_stride, x_stride, chains);
        }
        for (size_t s = 0; s * SBI_STRETCH < steps; s++) {
            group += chains[s];
            if ((p + (s + 1) * SBI_STRETCH) % SBI_GROUP == 0)
                add_and_clear(1, &total, &group);
        }
        p += steps;
    }
    return total + group;
}

static void real_dot(const sbi_vectors *v, void *result)
{
    real sum = dot(v->n, (const real *)v->x, v->x_stride, (const real *)v->y, v->y_stride);
    write_number(1, (real *)result, number_of(sum, 0));
}

/* Some steps of a panel: LANES rows of A. One of the strides is 1. */
typedef struct {
    size_t steps;
    const real *a;
    ptrdiff_t row, column;
} segment;

SBI_INLINE void extend_panel(tile t, const segment *s, size_t first, size_t steps, const real *x)
{
    const real *a = s->a + (ptrdiff_t)first * s->column;
    if (s->row == 1) {
        UNROLL(2)
        for (size_t p = 0; p < steps; p++)
            extend_chains(t, x + p, 0, load(a + (ptrdiff_t)p * s->column));
        return;
    }
    extend_chains_transposing(t, steps - steps % 4, x, 0, a, s->row);
    for (size_t p = steps - steps % 4; p < steps; p++) {
        real column[MAX_LANES];
        for (size_t i = 0; i < LANES; i++)
            column[i] = (a + p)[(ptrdiff_t)i * s->row];
        extend_chains(t, x + p, 0, load(column));
    }
}

/* The segments have k steps in all. */
static void sum_panel(const segment *s, size_t k, const real *x, real *sums)
{
    real group[MAX_LANES], total[MAX_LANES];
    vreal chains = splat((real)0);
    tile t = {1, {&chains}};
    for (size_t p = 0; p < k; s++) {
        for (size_t done = 0; done < s->steps;) {
            size_t steps = sbi_least(SBI_STRETCH - p % SBI_STRETCH, s->steps - done);
            extend_panel(t, s, done, steps, x + p);
            done += steps;
            p += steps;
            if (p % SBI_STRETCH == 0 || p == k)
                end_stretch(t, p - 1, p == k, group, total);
        }
    }
    store(sums, chains);
}

/* From row i of a symmetric matrix with dense rows. Its square on the diagonal is made whole. */
static void sum_mirrored_panel(const sbi_matrix *a, size_t i, size_t k, const real *x, real *sums)
{
    real square[MAX_LANES * MAX_LANES] SBI_ALIGNED;
    const real *corner = place(a, i, i);
    bool lower = a->above == 0;
    copy_columns(LANES, corner, a->row, square, LANES);
    for (size_t p = 0; p < LANES; p++) {
        vreal row = load(corner + (ptrdiff_t)p * a->row);
        vreal column = load(square + p * LANES);
#if REAL_BITS == 32
        mreal before = first_lanes(p);
#else
        mreal before = widen_mask(first_lanes(p));
#endif
        store(square + p * LANES,
              lower ? choose(before, row, column) : choose(before, column, row));
    }
    size_t after = sbi_least(i + LANES, k - 1);
    segment as_stored = {lower ? i : k - i - LANES, place(a, i, lower ? 0 : after), a->row, 1};
    segment mirrored = {lower ? k - i - LANES : i, place(a, lower ? after : 0, i), 1, a->row};
    segment all[] = {lower ? as_stored : mirrored,
                     {LANES, square, 1, (ptrdiff_t)LANES},
                     lower ? mirrored : as_stored};
    sum_panel(all, k, x, sums);
}

/* The most rows with dense columns that go a stretch at a time: as in X' y, for a tall X. */
enum { FEW_ROWS = 256 };

static void sum_short_columns(const real *a, ptrdiff_t a_stride, size_t m, size_t k, const real *x,
                              ptrdiff_t x_stride, real *sums)
{
    real group[FEW_ROWS], total[FEW_ROWS];
    /* A short panel reads on into the next column, and drops those lanes, until A's end is near. */
    size_t near_end = a_stride > 0 ? sbi_least(sbi_pieces(LANES, (size_t)a_stride), k) : k;
    for (size_t first = 0; first < k; first += SBI_STRETCH) {
        size_t end = sbi_least(first + SBI_STRETCH, k);
        for (size_t i = 0; i < m; i += LANES) {
            vreal chains = splat((real)0);
            tile t = {1, {&chains}};
            ptrdiff_t p = (ptrdiff_t)first;
            for (; p < (ptrdiff_t)sbi_least(end, k - near_end); p++)
                extend_chains(t, x + p * x_stride, 0, load(a + i + p * a_stride));
            for (; p < (ptrdiff_t)end; p++)
                extend_chains(t, x + p * x_stride, 0,
                              load_first(a + i + p * a_stride, sbi_least(m - i, LANES), (real)0));
            end_stretch(t, end - 1, end == k, group + i, total + i);
            store(sums + i, chains);
        }
    }
}

static bool update_column(const sbi_update *u)
{
    if (u->parts == 2)
        return update_complex_column(u);
    size_t m = u->rows.count, k = u->steps.count;
    const real *x = place(&u->b, u->columns.first, u->steps.first);
    bool plain = sbi_is_plain(&u->a, u->rows, u->steps);
    const sbi_matrix a = plain || u->a.column == 1 ? u->a : sbi_flipped(u->a);
    real sums[FEW_ROWS] SBI_ALIGNED;
    bool short_columns = a.row == 1 && m > 1 && m <= FEW_ROWS && LANES > 1;
    if (plain && (short_columns || m < sbi_most(LANES, 2))) {
        if (short_columns)
            sum_short_columns(place(&a, u->rows.first, u->steps.first), a.column, m, k, x,
                              u->b.column, sums);
        for (size_t i = 0; i < m && !short_columns; i++)
            sums[i] =
                dot(k, place(&a, u->rows.first + i, u->steps.first), a.column, x, u->b.column);
        finish_real(u, m, sums, place(&u->y, u->rows.first, u->columns.first), u->y.row);
        return true;
    }
    if (m < LANES || (u->b.column != 1 && k > SBI_GROUP) ||
        (a.column != 1 && (a.row != 1 || k > SBI_MOST_STEPS_ACROSS)))
        return false;

    real dense[SBI_GROUP];
    x = (const real *)sbi_dense_row(SBI_THIS_VARIANT, k, sbi_view_of(x, REAL_TYPE, 0, u->b.column),
                                    REAL_TYPE, dense);
    for (size_t i = u->rows.first; i < sbi_end(u->rows); i += LANES) {
        size_t first = sbi_least(i, sbi_end(u->rows) - LANES); /* the last panel overlaps */
        if (plain) {
            segment whole = {k, place(&a, first, u->steps.first), a.row, a.column};
            sum_panel(&whole, k, x, sums);
        } else {
            sum_mirrored_panel(&a, first, k, x, sums);
        }
        finish_real(u, LANES - (i - first), sums + (i - first), place(&u->y, i, u->columns.first),
                    u->y.row);
    }
    return true;
}

#endif
