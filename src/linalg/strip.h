/* For lane units: running the chains of a strip, tile after tile. See loops.h. */
#ifndef SBI_LINALG_STRIP_H
#define SBI_LINALG_STRIP_H

#include "src/linalg/finish.h"

SBI_INLINE void fetch_ahead(const sbi_strip *s, size_t j)
{
    for (const sbi_rows_ahead *x = s->ahead; x < s->ahead + SBI_AHEAD_KINDS; x++)
        for (ptrdiff_t i = 0; i < (ptrdiff_t)x->rows; i++)
            UNROLL(4)
    for (size_t line = 0; line < LANES; line += LINE)
        __builtin_prefetch((const real *)x->data + i * x->stride + j + line, 0, 2);
}

SBI_INLINE void step_through_rows(tile t, size_t steps, const sbi_strip *s, const real *b)
{
    const real *a = (const real *)s->a;
    UNROLL(4)
    for (size_t p = 0; p < steps; p++)
        extend_chains(t, a + p, s->a_stride, load(b + (ptrdiff_t)p * s->b.row));
}

SBI_INLINE void multiply_rows(size_t rows, bool transposing, const sbi_strip *s)
{
    vreal t0, t1, t2, t3, t4, t5;
    tile t = {rows, {&t0, &t1, &t2, &t3, &t4, &t5}};
    real ended[SBI_TILE_ROWS * MAX_LANES] SBI_ALIGNED;
    plain_output out = plain_output_of(s);
    for (size_t j = 0; j < s->columns; j += LANES) {
        const real *b = (const real *)s->b.data + (ptrdiff_t)(j / LANES) * s->b.plane;
        real *carried = (real *)s->carried + j * rows;
        begin_chains(t, s->resume, carried);
        if (transposing) {
            extend_chains_transposing(t, s->steps, (const real *)s->a, s->a_stride, b, s->b.column);
        } else {
            fetch_ahead(s, j);
            step_through_rows(t, s->steps, s, b);
        }
        store_chains(t, s->finish == NULL ? carried : ended);
        if (j < out.columns)
            finish_plain_tile(&out, rows, j, ended);
        else if (s->finish != NULL)
            finish_any_tile(s, j, ended);
    }
}

/* The same for the middle of a shallow pass, whose tiles are too short to afford any choices. */
SBI_INLINE void multiply_shallow(size_t rows, const sbi_strip *strip)
{
    const sbi_strip s = *strip;
    real a[SBI_TILE_ROWS * SBI_SHALLOW_STEPS];
    for (size_t i = 0; i < rows; i++)
        memcpy(a + i * SBI_SHALLOW_STEPS, (const real *)s.a + (ptrdiff_t)i * s.a_stride,
               SBI_SHALLOW_STEPS * sizeof(real));

    vreal t0, t1, t2, t3, t4, t5;
    tile t = {rows, {&t0, &t1, &t2, &t3, &t4, &t5}};
    const real *b = (const real *)s.b.data;
    for (size_t j = 0; j < s.columns; j += LANES, b += s.b.plane) {
        real *carried = (real *)s.carried + j * rows;
        if (rows > 1) /* too many factors for registers: broadcast them as they are needed */
            __asm__("" : "+m"(a));
        begin_chains(t, true, carried);
        UNROLL(16)
        for (ptrdiff_t p = 0; p < SBI_SHALLOW_STEPS; p++)
            extend_chains(t, a + p, SBI_SHALLOW_STEPS, load(b + p * s.b.row));
        store_chains(t, carried);
    }
}

/* One function for each number of rows, so that each has all the registers to itself. */
#define DEFINE_MULTIPLY(rows)                                                                      \
    static SBI_NOINLINE void multiply_##rows(const sbi_strip *s)                                   \
    {                                                                                              \
        if ((rows) <= SBI_TRANSPOSING_ROWS && s->b.column != 1)                                    \
            multiply_rows(rows, true, s);                                                          \
        else if (s->steps == SBI_SHALLOW_STEPS && s->resume && s->finish == NULL)                  \
            multiply_shallow(rows, s);                                                             \
        else                                                                                       \
            multiply_rows(rows, false, s);                                                         \
    }
DEFINE_MULTIPLY(1)
DEFINE_MULTIPLY(2)
DEFINE_MULTIPLY(3)
DEFINE_MULTIPLY(4)
DEFINE_MULTIPLY(5)
DEFINE_MULTIPLY(6)

static void multiply(const sbi_strip *s)
{
    static void (*const by_rows[SBI_TILE_ROWS])(const sbi_strip *) = {
        multiply_1, multiply_2, multiply_3, multiply_4, multiply_5, multiply_6};
    by_rows[s->rows - 1](s);
}

static size_t lanes(void)
{
    return LANES;
}

#endif
