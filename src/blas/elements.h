/* For lane units: an update's elements, one at a time. */
#ifndef SBI_BLAS_ELEMENTS_H
#define SBI_BLAS_ELEMENTS_H

#include "kernels/blas/number.h"
#include "kernels/linalg/stretch.h"
#include "src/blas/loops.h"

SBI_INLINE number narrowed(sbi_scalar s)
{
    return number_of((real)s.re, (real)s.im);
}

SBI_INLINE real *place(const sbi_matrix *x, size_t i, size_t j)
{
    return (real *)x->data + sbi_offset(x, i, j);
}

/* One that is stored or mirrored. */
SBI_INLINE number element(size_t parts, const sbi_matrix *x, size_t i, size_t j)
{
    ptrdiff_t diagonal = (ptrdiff_t)(j - i);
    bool stored = diagonal >= -x->below && diagonal <= x->above;
    number z = read_number(parts, stored ? place(x, i, j) : place(x, j, i));
    if (x->hermitian)
        z.im = i == j ? 0 : stored ? z.im : -z.im;
    return z;
}

static void stage(size_t parts, const sbi_matrix *x, sbi_range rows, sbi_range steps, void *to,
                  size_t stride)
{
    bool interleaved = parts == 2 && x->column == 2 && sbi_is_plain(x, rows, steps);
    for (size_t i = 0; i < rows.count; i++) {
        real *re = (real *)to + i * parts * stride;
        real *im = re + (parts - 1) * stride;
        const real *from = interleaved ? place(x, rows.first + i, steps.first) : NULL;
        for (size_t p = 0; interleaved && p < steps.count; p++) {
            re[p] = from[2 * p];
            im[p] = from[2 * p + 1];
        }
        for (size_t p = 0; !interleaved && p < steps.count; p++) {
            number z = element(parts, x, rows.first + i, steps.first + p);
            im[p] = z.im;
            re[p] = z.re;
        }
    }
}

/* Ends n real outputs, `stride` apart, whose sums are dense. */
static void finish_real(const sbi_update *u, size_t n, const real *sums, real *y, ptrdiff_t stride)
{
    real alpha = (real)u->alpha.re;
    real beta = (real)u->beta.re;
    size_t j = 0;
    for (; stride == 1 && j + LANES <= n; j += LANES)
        store(y + j, beta == 0 ? end_chain(load(sums + j), alpha)
                               : end_chain_adding(load(sums + j), alpha, beta, load(y + j)));
    for (y += (ptrdiff_t)j * stride; j < n; j++, y += stride) {
        real t = sums[j] + 0;
        write_number(1, y, number_of(beta == 0 ? alpha * t : fused(alpha, t, beta * *y), 0));
    }
}

/* The same for complex ones in row i, from column j on. The sums with A's imaginary parts come
 * `apart` after those with its real parts. */
static void finish_complex(const sbi_update *u, size_t i, size_t j, size_t n, const real *sums,
                           size_t apart)
{
    number alpha = narrowed(u->alpha);
    number beta = narrowed(u->beta);
    real a_sign = u->a.conjugate ? -1 : 1;
    real b_sign = u->b.conjugate ? -1 : 1;
    real *y = place(&u->y, i, j);
    for (size_t end = j + n; j < end; j++, sums += 2, y += u->y.column) {
        number t = join_parts(sums[0], sums[1], sums[apart], sums[apart + 1], a_sign, b_sign);
        t = beta.re == 0 && beta.im == 0 ? times(alpha, t)
                                         : times_plus(alpha, t, times(beta, read_number(2, y)));
        write_number(2, y, number_of(t.re, i == j && u->y.hermitian ? 0 : t.im));
    }
}

static void finish(const sbi_update *u, const void *sums)
{
    size_t length = u->columns.count * u->parts;
    const real *row = (const real *)sums;
    for (size_t i = u->rows.first; i < sbi_end(u->rows); i++, row += length * u->parts) {
        sbi_range stored = sbi_on_diagonals(u->columns, i, u->y.below, u->y.above);
        if (stored.count == 0)
            continue;
        const real *first = row + (stored.first - u->columns.first) * u->parts;
        if (u->parts == 1)
            finish_real(u, stored.count, first, place(&u->y, i, stored.first), u->y.column);
        else
            finish_complex(u, i, stored.first, stored.count, first, length);
    }
}

/* The steps at which row i of a factor is not zero by its shape. */
SBI_INLINE sbi_range reach(const sbi_matrix *x, size_t i, sbi_range steps)
{
    ptrdiff_t both = x->below + x->above;
    return sbi_on_diagonals(steps, i, x->mirrored ? both : x->below, x->mirrored ? both : x->above);
}

SBI_INLINE void add_and_clear(size_t n, real *to, real *from)
{
    for (size_t c = 0; c < n; c++) {
        to[c] += from[c];
        from[c] = 0;
    }
}

SBI_INLINE void extend_parts(size_t parts, real *chain, number a, number b)
{
    chain[0] = fused(a.re, b.re, chain[0]);
    if (parts == 2) {
        chain[1] = fused(a.re, b.im, chain[1]);
        chain[2] = fused(a.im, b.re, chain[2]);
        chain[3] = fused(a.im, b.im, chain[3]);
    }
}

SBI_INLINE void update_element(size_t parts, const sbi_update *u, bool plain, size_t i, size_t j)
{
    sbi_range steps = plain ? u->steps : reach(&u->a, i, reach(&u->b, j, u->steps));
    real group[4] = {0}, total[4] = {0};
    for (size_t p = steps.first; p < sbi_end(steps);) {
        size_t end =
            sbi_end(sbi_within(steps, p, SBI_STRETCH - (p - u->steps.first) % SBI_STRETCH));
        real chain[4] = {0};
        const real *a = plain ? place(&u->a, i, p) : NULL, *b = plain ? place(&u->b, j, p) : NULL;
        for (; plain && p < end; p++, a += u->a.column, b += u->b.column)
            extend_parts(parts, chain, read_number(parts, a), read_number(parts, b));
        for (; p < end; p++)
            extend_parts(parts, chain, element(parts, &u->a, i, p), element(parts, &u->b, j, p));
        add_and_clear(parts * parts, group, chain);
        if (p == sbi_end(steps) || (p - u->steps.first) % SBI_GROUP == 0)
            add_and_clear(parts * parts, total, group);
    }
    if (parts == 1)
        finish_real(u, 1, total, place(&u->y, i, j), 0);
    else
        finish_complex(u, i, j, 1, total, 2);
}

static void update_plainly(const sbi_update *u)
{
    bool plain = sbi_has_plain_factors(u);
    for (size_t i = u->rows.first; i < sbi_end(u->rows); i++) {
        sbi_range stored = sbi_on_diagonals(u->columns, i, u->y.below, u->y.above);
        for (size_t j = stored.first; j < sbi_end(stored); j++) {
            if (u->parts == 1)
                update_element(1, u, plain, i, j);
            else
                update_element(2, u, plain, i, j);
        }
    }
}

#endif
