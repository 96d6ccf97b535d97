/* For lane units: a leaf of a triangular solve or product.
 *
 * Elements are counted from the triangle's tip: downward in a lower one, and upward in an upper. A
 * fused chain from +0 makes s = t[i][0] x[0] + ... + t[i][i - 1] x[i - 1]. A solve then makes
 * x[i] = (x[i] - s) / t[i][i]. A product makes t[i][i] x[i] + s, from the last i to the first. */
#ifndef SBI_BLAS_SUBSTITUTION_H
#define SBI_BLAS_SUBSTITUTION_H

#include "src/blas/elements.h"

SBI_INLINE size_t from_tip(const sbi_triangular *leaf, size_t i)
{
    return leaf->t.above == 0 ? leaf->columns.first + i : sbi_end(leaf->columns) - 1 - i;
}

SBI_INLINE number coefficient(size_t parts, const sbi_triangular *leaf, size_t i, size_t p)
{
    number t = read_number(parts, place(&leaf->t, from_tip(leaf, i), from_tip(leaf, p)));
    return number_of(t.re, leaf->t.conjugate ? -t.im : t.im);
}

SBI_INLINE void substitute_row(size_t parts, const sbi_triangular *leaf, size_t row)
{
    size_t n = leaf->columns.count;
    size_t band = (size_t)(leaf->t.below + leaf->t.above);
    for (size_t done = 0; done < n; done++) {
        size_t i = leaf->solves ? done : n - 1 - done;
        real *x = place(&leaf->x, row, from_tip(leaf, i));
        number s = number_of(0, 0), r = read_number(parts, x);
        for (size_t p = i - sbi_least(i, band); p < i; p++)
            s = times_plus(coefficient(parts, leaf, i, p),
                           read_number(parts, place(&leaf->x, row, from_tip(leaf, p))), s);
        number diagonal = leaf->unit ? number_of(1, 0) : coefficient(parts, leaf, i, i);
        write_number(parts, x,
                     leaf->solves ? quotient(number_of(r.re - s.re, r.im - s.im), diagonal)
                                  : times_plus(diagonal, r, s));
    }
}

/* The same for LANES real rows, whose element i is the vector at x + i * step. */
static void substitute_panel(const sbi_triangular *leaf, const real *t, real *x, ptrdiff_t step)
{
    size_t n = leaf->columns.count;
    for (size_t done = 0; done < n; done++) {
        size_t i = leaf->solves ? done : n - 1 - done;
        const real *row = t + i * SBI_REAL_LEAF;
        vreal s = splat((real)0), r = load(x + (ptrdiff_t)i * step);
        for (size_t p = 0; p < i; p++)
            s = mul_add(load(x + (ptrdiff_t)p * step), row[p], s);
        if (leaf->unit)
            r = leaf->solves ? sub(r, s) : add(r, s);
        else
            r = leaf->solves ? divide(sub(r, s), row[i]) : mul_add(r, row[i], s);
        store(x + (ptrdiff_t)i * step, one_nan(r));
    }
}

/* Copies between m rows of X and a panel, in which they are the lanes. */
static void copy_panel(bool inward, real *panel, real *x, const sbi_matrix *strides, size_t m,
                       size_t n)
{
    size_t j = 0;
    for (; strides->row == 1 && j < n; j++) {
        real *column = x + (ptrdiff_t)j * strides->column;
        if (inward)
            store(panel + j * LANES, m == LANES ? load(column) : load_first(column, m, (real)0));
        else if (m == LANES)
            store(column, load(panel + j * LANES));
        else
            store_first(column, m, load(panel + j * LANES));
    }
    for (; strides->column == 1 && strides->row > 0 && m == LANES && j + LANES <= n; j += LANES) {
        if (inward)
            copy_columns(LANES, x + j, strides->row, panel + j * LANES, LANES);
        else
            copy_columns(LANES, panel + j * LANES, (ptrdiff_t)LANES, x + j, (size_t)strides->row);
    }
    for (; j < n; j++) {
        real *column = x + (ptrdiff_t)j * strides->column;
        if (inward) {
            store(panel + j * LANES, splat((real)0));
            sbi_copy_run(sizeof(real), m, panel + j * LANES, 1, column, strides->row);
        } else {
            sbi_copy_run(sizeof(real), m, column, strides->row, panel + j * LANES, 1);
        }
    }
}

static void substitute(const sbi_triangular *leaf)
{
    size_t n = leaf->columns.count;
    if (leaf->parts == 2 || leaf->t.compact || leaf->rows.count == 1) {
        for (size_t row = leaf->rows.first; row < sbi_end(leaf->rows); row++) {
            if (leaf->parts == 1)
                substitute_row(1, leaf, row);
            else
                substitute_row(2, leaf, row);
        }
        return;
    }
    real t[SBI_REAL_LEAF * SBI_REAL_LEAF];
    real panel[SBI_REAL_LEAF * MAX_LANES] SBI_ALIGNED;
    for (size_t i = 0; i < n; i++)
        for (size_t p = 0; p < i + !leaf->unit; p++)
            t[i * SBI_REAL_LEAF + p] = coefficient(1, leaf, i, p).re;
    bool lower = leaf->t.above == 0;
    for (size_t row = leaf->rows.first; row < sbi_end(leaf->rows); row += LANES) {
        real *x = place(&leaf->x, row, leaf->columns.first);
        size_t m = sbi_within(leaf->rows, row, LANES).count;
        copy_panel(true, panel, x, &leaf->x, m, n);
        substitute_panel(leaf, t, lower ? panel : panel + (n - 1) * LANES,
                         lower ? (ptrdiff_t)LANES : -(ptrdiff_t)LANES);
        copy_panel(false, panel, x, &leaf->x, m, n);
    }
}

#endif
