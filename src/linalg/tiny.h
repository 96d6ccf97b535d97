/* For lane units: a whole product of a few elements, in any layout. Only one lane a vector does so
 * without packing or a partial panel, so the SIMD targets have no such loop. */
#ifndef SBI_LINALG_TINY_H
#define SBI_LINALG_TINY_H

#include "kernels/linalg/chain.h"
#include "src/linalg/loops.h"

#ifdef __cplusplus
#define multiply_tiny NULL
#else

enum { TINY_ROWS = 4 };

SBI_INLINE real *element(const sbi_view *x, size_t i, size_t j)
{
    return (real *)x->data + ((ptrdiff_t)i * x->row + (ptrdiff_t)j * x->column);
}

SBI_INLINE void multiply_tiny_rows(const sbi_product *p, size_t first, size_t rows)
{
    const real alpha = (real)p->alpha, beta = (real)p->beta;
    real chains[TINY_ROWS];
    tile t = {rows, {&chains[0], &chains[1], &chains[2], &chains[3]}};
    for (size_t j = 0; j < p->n; j++) {
        begin_chains(t, false, NULL);
        for (size_t step = 0; step < p->k; step++)
            extend_chains(t, element(&p->a, first, step), p->a.row, *element(&p->b, step, j));
        UNROLL(4)
        for (size_t i = 0; i < rows; i++)
            *element(&p->y, first + i, j) =
                beta == 0 ? end_chain(chains[i], alpha)
                          : end_chain_adding(chains[i], alpha, beta, *element(&p->c, first + i, j));
    }
}

static void multiply_tiny(const sbi_product *p)
{
    size_t i = 0;
    for (; i + TINY_ROWS <= p->m; i += TINY_ROWS)
        multiply_tiny_rows(p, i, TINY_ROWS);
    for (; i + 2 <= p->m; i += 2)
        multiply_tiny_rows(p, i, 2);
    if (i < p->m)
        multiply_tiny_rows(p, i, 1);
}

#endif

#endif
