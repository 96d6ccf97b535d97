/* For lane units: running the chains of a strip, tile after tile. See loops.h. */
#ifndef SBI_LINALG_STRIP_H
#define SBI_LINALG_STRIP_H

#include "src/lanes/columns.h"
#include "src/linalg/elements.h"

#include "kernels/linalg/chain.h"

static bool has_plain_rows(const sbi_matrix *x)
{
    return x->type == REAL_TYPE && x->column_stride == 1;
}

static SBI_NOINLINE void finish_any_tile(const sbi_strip *s, size_t j, const real *chains)
{
    const sbi_product *p = s->finish;
    size_t n = at_most(s->columns - j, LANES);
    real alpha = (real)p->alpha;
    real beta = (real)p->beta;
    for (size_t i = 0; i < s->rows; i++) {
        vreal t = load(chains + i * LANES);
        if (beta == 0)
            t = end_chain(t, alpha);
        else
            t = end_chain_adding(t, alpha, beta,
                                 load_row(sbi_submatrix(p->c, s->row + i, s->column + j), n));
        store_row(sbi_submatrix(p->y, s->row + i, s->column + j), n, t);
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
    if (p == NULL || !has_plain_rows(&p->y) || ((real)p->beta != 0 && !has_plain_rows(&p->c)))
        return out;
    out.columns = s->columns - s->columns % LANES;
    out.alpha = (real)p->alpha;
    out.beta = (real)p->beta;
    out.y = (real *)sbi_submatrix(p->y, s->row, s->column).data;
    out.y_stride = p->y.row_stride;
    if (out.beta != 0) {
        out.c = (const real *)sbi_submatrix(p->c, s->row, s->column).data;
        out.c_stride = p->c.row_stride;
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

SBI_INLINE void step_through_rows(tile t, size_t steps, const real *a, ptrdiff_t a_stride,
                                  const real *b, ptrdiff_t b_stride)
{
#pragma GCC unroll 4
    for (size_t p = 0; p < steps; p++)
        extend_chains(t, a + p, a_stride, load(b + (ptrdiff_t)p * b_stride));
}

SBI_INLINE void step_through_columns(tile t, size_t steps, const real *a, ptrdiff_t a_stride,
                                     const real *b, ptrdiff_t b_stride)
{
    for (size_t p = 0; p < steps; p += 4) {
        vreal b0, b1, b2, b3;
        load_columns(b + p, b_stride, &b0, &b1, &b2, &b3);
        extend_chains(t, a + p, a_stride, b0);
        extend_chains(t, a + p + 1, a_stride, b1);
        extend_chains(t, a + p + 2, a_stride, b2);
        extend_chains(t, a + p + 3, a_stride, b3);
    }
}

SBI_INLINE void multiply_rows(size_t rows, bool transposed, const sbi_strip *s)
{
    vreal t0, t1, t2, t3, t4, t5;
    tile t = {rows, {&t0, &t1, &t2, &t3, &t4, &t5}};
    real ended[SBI_TILE_ROWS * MAX_LANES] SBI_ALIGNED;
    plain_output out = plain_output_of(s);
    const real *a = (const real *)s->a;
    for (size_t j = 0; j < s->columns; j += LANES) {
        const real *b = (const real *)s->b.data + (ptrdiff_t)(j / LANES) * s->b.panel_stride;
        real *carried = (real *)s->carried + j * rows;
        begin_chains(t, s->resume, carried);
        if (transposed)
            step_through_columns(t, s->steps, a, s->a_stride, b, s->b.column_stride);
        else
            step_through_rows(t, s->steps, a, s->a_stride, b, s->b.row_stride);
        store_chains(t, s->finish == NULL ? carried : ended);
        if (j < out.columns)
            finish_plain_tile(&out, rows, j, ended);
        else if (s->finish != NULL)
            finish_any_tile(s, j, ended);
    }
}

#define DEFINE_MULTIPLY(name, rows, transposed)                                                    \
    static SBI_NOINLINE void name(const sbi_strip *s)                                              \
    {                                                                                              \
        multiply_rows(rows, transposed, s);                                                        \
    }
DEFINE_MULTIPLY(multiply_1, 1, false)
DEFINE_MULTIPLY(multiply_2, 2, false)
DEFINE_MULTIPLY(multiply_3, 3, false)
DEFINE_MULTIPLY(multiply_4, 4, false)
DEFINE_MULTIPLY(multiply_5, 5, false)
DEFINE_MULTIPLY(multiply_6, 6, false)
DEFINE_MULTIPLY(multiply_transposed_1, 1, true)
DEFINE_MULTIPLY(multiply_transposed_2, 2, true)
DEFINE_MULTIPLY(multiply_transposed_3, 3, true)
DEFINE_MULTIPLY(multiply_transposed_4, 4, true)

static void multiply(const sbi_strip *s)
{
    typedef void strip_loop(const sbi_strip *);
    static strip_loop *const by_rows[SBI_TILE_ROWS] = {multiply_1, multiply_2, multiply_3,
                                                       multiply_4, multiply_5, multiply_6};
    static strip_loop *const by_columns[SBI_TRANSPOSING_ROWS] = {
        multiply_transposed_1, multiply_transposed_2, multiply_transposed_3, multiply_transposed_4};
    (s->b.column_stride == 1 ? by_rows : by_columns)[s->rows - 1](s);
}

static size_t lanes(void)
{
    return LANES;
}

#endif
