/* For lane units: from a tile of ended chains to Y. j is the tile's first column in its strip. */
#ifndef SBI_LINALG_FINISH_H
#define SBI_LINALG_FINISH_H

#include "src/linalg/elements.h"

#include "kernels/linalg/chain.h"

static SBI_NOINLINE void finish_any_tile(const sbi_strip *s, size_t j, const real *chains)
{
    const sbi_product *p = s->finish;
    size_t n = sbi_least(s->columns - j, LANES);
    real alpha = (real)p->alpha;
    real beta = (real)p->beta;
    for (size_t i = 0; i < s->rows; i++) {
        vreal t = load(chains + i * LANES);
        if (beta == 0)
            t = end_chain(t, alpha);
        else
            t = end_chain_adding(t, alpha, beta,
                                 load_row(sbi_from(p->c, s->row + i, s->column + j), n));
        store_row(sbi_from(p->y, s->row + i, s->column + j), n, t);
    }
}

/* Where a strip's results go, if whole vectors of them can be loaded and stored as they are. */
typedef struct {
    size_t columns; /* 0 if they cannot */
    real alpha;
    real beta;
    const real *c;
    ptrdiff_t c_stride;
    real *y;
    ptrdiff_t y_stride;
} plain_output;

static plain_output plain_output_of(const sbi_strip *s)
{
    plain_output out = {0, 0, 0, NULL, 0, NULL, 0};
    const sbi_product *p = s->finish;
    if (p == NULL || !sbi_is_dense(p->y, REAL_TYPE) ||
        ((real)p->beta != 0 && !sbi_is_dense(p->c, REAL_TYPE)))
        return out;
    out.columns = s->columns - s->columns % LANES;
    out.alpha = (real)p->alpha;
    out.beta = (real)p->beta;
    out.y = (real *)sbi_at(p->y, s->row, s->column);
    out.y_stride = p->y.row;
    if (out.beta != 0) {
        out.c = (const real *)sbi_at(p->c, s->row, s->column);
        out.c_stride = p->c.row;
    }
    return out;
}

/* Out of line, so that its constants take no registers from the chains. */
static SBI_NOINLINE void finish_plain_tile(const plain_output *output, size_t rows, size_t j,
                                           const real *chains)
{
    plain_output out = *output;
    if (out.c == NULL)
        for (ptrdiff_t i = 0; i < (ptrdiff_t)rows; i++)
            store(out.y + i * out.y_stride + j, end_chain(load(chains + i * LANES), out.alpha));
    else
        for (ptrdiff_t i = 0; i < (ptrdiff_t)rows; i++)
            store(out.y + i * out.y_stride + j,
                  end_chain_adding(load(chains + i * LANES), out.alpha, out.beta,
                                   load(out.c + i * out.c_stride + j)));
}

#endif
