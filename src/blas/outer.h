/* For lane units: an update of one step, such as ger, along dense rows of Y. */
#ifndef SBI_BLAS_OUTER_H
#define SBI_BLAS_OUTER_H

#include "src/blas/elements.h"

/* Row i, over n reals of b. */
SBI_INLINE void add_real_row(const sbi_update *u, size_t i, size_t n, const real *b, real *y)
{
    real alpha = (real)u->alpha.re, beta = (real)u->beta.re;
    real a = *place(&u->a, i, u->steps.first);
    FOR_EACH_SPAN(s, n, {
        store_span(y, s,
                   end_chain_adding(mul(load_span(b, s, (real)0), a), alpha, beta,
                                    load_span(y, s, (real)0)));
    });
}

/* `swapped` is b with the parts of each number exchanged, and `signs` is -1, 1, -1, 1... */
SBI_INLINE void add_complex_row(const sbi_update *u, size_t i, size_t n, const real *b,
                                const real *swapped, const real *signs, real *y)
{
    number alpha = narrowed(u->alpha);
    real beta = (real)u->beta.re;
    number a = read_number(2, place(&u->a, i, u->steps.first));
    vreal a_im = mul(load(signs), u->a.conjugate ? -a.im : a.im);
    FOR_EACH_SPAN(s, n, {
        vreal z = load_span(b, s, (real)0), w = load_span(swapped, s, (real)0);
        vreal sum = mul(load_span(y, s, (real)0), beta);
        if (alpha.im != 0)
            sum = mul_add(add(sub(mul(w, a.re), mul(z, a_im)), (real)0), mul(load(signs), alpha.im),
                          sum);
        sum = mul_add(add(add(mul(z, a.re), mul(w, a_im)), (real)0), alpha.re, sum);
        store_span(y, s, one_nan(sum));
    });
}

static bool update_outer(const sbi_update *u)
{
    enum { REALS = 1024 };
    size_t parts = u->parts;
    if (u->y.column != (ptrdiff_t)parts || u->beta.re == 0 || u->beta.im != 0 || LANES < parts)
        return false;
    real b[REALS] SBI_ALIGNED, swapped[REALS] SBI_ALIGNED, signs[MAX_LANES];
    for (size_t l = 0; l < LANES; l++)
        signs[l] = l % 2 == 0 ? -1 : 1;
    for (size_t j = u->columns.first; j < sbi_end(u->columns); j += REALS / parts) {
        size_t n = sbi_within(u->columns, j, REALS / parts).count * parts;
        const real *from = place(&u->b, j, u->steps.first);
        if (parts == 1)
            sbi_copy_run(sizeof(real), n, b, 1, from, u->b.row);
        for (size_t l = 0; parts == 2 && l < n; l += 2, from += u->b.row) {
            b[l] = swapped[l + 1] = from[0];
            b[l + 1] = swapped[l] = u->b.conjugate ? -from[1] : from[1];
        }
        for (size_t i = u->rows.first; i < sbi_end(u->rows); i++) {
            if (parts == 1)
                add_real_row(u, i, n, b, place(&u->y, i, j));
            else
                add_complex_row(u, i, n, b, swapped, signs, place(&u->y, i, j));
        }
    }
    return true;
}

#endif
