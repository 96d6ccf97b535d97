/* For lane units: level 2's updates of rank one, such as ger and syr.
 *
 * Alpha goes into one factor first. LAPACK relies on that: it passes the reciprocal of a pivot with
 * a vector whose squares would overflow. A complex product is then rounded part by part, so that
 * it is the same whichever factor comes first. */
#ifndef SBI_BLAS_OUTER_H
#define SBI_BLAS_OUTER_H

#include "src/blas/elements.h"

SBI_INLINE number factor(size_t parts, const sbi_update *u, const sbi_matrix *x, size_t i)
{
    number z = read_number(parts, (const real *)x->data + (ptrdiff_t)i * x->row);
    z.im = x->conjugate ? -z.im : z.im;
    return x->takes_alpha ? times(narrowed(u->alpha), z) : z;
}

/* Adds a b to n dense reals. For complex numbers, `turned` is i b. */
SBI_INLINE void add_row(size_t parts, size_t n, number a, const real *b, const real *turned,
                        real *y)
{
    FOR_EACH_SPAN(s, n, {
        vreal z = load_span(b, s, (real)0), sum = load_span(y, s, (real)0);
        if (parts == 1)
            sum = mul_add(z, a.re, sum);
        else
            sum = add(add(mul(z, a.re), mul(load_span(turned, s, (real)0), a.im)), sum);
        store_span(y, s, one_nan(sum));
    });
}

SBI_INLINE void add_outer_of(size_t parts, const sbi_update *u)
{
    enum { REALS = 1024 };
    real b[REALS] SBI_ALIGNED, turned[REALS] SBI_ALIGNED;
    for (size_t j = u->columns.first; j < sbi_end(u->columns); j += REALS / parts) {
        sbi_range columns = sbi_within(u->columns, j, REALS / parts);
        for (size_t l = 0; l < columns.count; l++) {
            number z = factor(parts, u, &u->b, j + l);
            b[l * parts] = z.re;
            if (parts == 2) {
                b[2 * l + 1] = z.im;
                turned[2 * l] = -z.im;
                turned[2 * l + 1] = z.re;
            }
        }
        for (size_t i = u->rows.first; i < sbi_end(u->rows); i++) {
            sbi_range stored = sbi_on_diagonals(columns, i, u->y.below, u->y.above);
            if (stored.count == 0)
                continue;
            size_t skipped = (stored.first - j) * parts;
            add_row(parts, stored.count * parts, factor(parts, u, &u->a, i), b + skipped,
                    turned + skipped, place(&u->y, i, stored.first));
            if (u->y.hermitian && i - j < columns.count)
                place(&u->y, i, i)[1] = 0;
        }
    }
}

static void add_outer(const sbi_update *u)
{
    if (u->parts == 1)
        add_outer_of(1, u);
    else
        add_outer_of(2, u);
}

#endif
