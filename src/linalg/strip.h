/* For lane units: running the chains of a strip, tile after tile. See loops.h. */
#ifndef SBI_LINALG_STRIP_H
#define SBI_LINALG_STRIP_H

#include "src/linalg/finish.h"

#include "kernels/linalg/stretch.h"

SBI_INLINE void fetch_ahead(const sbi_strip *s, size_t j)
{
    for (const sbi_rows_ahead *x = s->ahead; x < s->ahead + SBI_AHEAD_KINDS; x++)
        for (ptrdiff_t i = 0; i < (ptrdiff_t)x->rows; i++)
            UNROLL(4)
    for (size_t line = 0; line < LANES; line += LINE)
        __builtin_prefetch((const real *)x->data + i * x->stride + j + line, 0, 2);
}

/* How B is read: a constant. Only one that is transposed may have a half type. */
typedef struct {
    bool transposing;
    sb_type type;
} reading;

static const reading BY_ROWS = {false, REAL_TYPE}, BY_COLUMNS = {true, REAL_TYPE};

/* So many of the strip's steps, from `first` on. */
SBI_INLINE void take_steps(tile t, reading how, const sbi_strip *s, const void *panel, size_t first,
                           size_t steps)
{
    if (how.transposing) {
        mul_add_columns_of(how.type, first, steps, s->steps, panel, s->b.column, t.rows,
                           (const real *)s->a, s->a_stride, t.row);
        return;
    }
    const real *a = (const real *)s->a + first;
    const real *b = (const real *)panel + (ptrdiff_t)first * s->b.row;
    UNROLL(4)
    for (size_t p = 0; p < steps; p++)
        extend_chains(t, a + p, s->a_stride, load(b + (ptrdiff_t)p * s->b.row));
}

/* Returns false if the steps end with a stretch, and leave the tile with nothing to keep. */
SBI_INLINE bool take_stretches(tile t, reading how, const sbi_strip *s, const void *b,
                               real *carried)
{
    real own[2][SBI_TILE_ROWS * MAX_LANES] SBI_ALIGNED;
    real *group = s->sums_apart == 0 ? own[0] : carried + s->sums_apart;
    for (size_t done = 0; done < s->steps;) {
        size_t step = s->step + done;
        size_t to_end = SBI_STRETCH - step % SBI_STRETCH;
        size_t steps = sbi_least(to_end, s->steps - done);
        take_steps(t, how, s, b, done, steps);
        done += steps;
        bool last = done == s->steps && s->finish != NULL;
        if (steps < to_end && !last)
            return true;
        end_stretch(t, step, last, group, s->sums_apart == 0 ? own[1] : group + s->sums_apart);
    }
    return s->finish != NULL;
}

SBI_INLINE void multiply_rows(size_t rows, reading how, bool stretched, const sbi_strip *s)
{
    vreal t0, t1, t2, t3, t4, t5;
    tile t = {rows, {&t0, &t1, &t2, &t3, &t4, &t5}};
    real ended[SBI_TILE_ROWS * MAX_LANES] SBI_ALIGNED;
    plain_output out = plain_output_of(s);
    for (size_t j = 0; j < s->columns; j += LANES) {
        const char *b =
            s->b.data + (ptrdiff_t)(j / LANES) * s->b.plane * sbi_element_size(how.type);
        real *carried = (real *)s->carried + j * rows;
        begin_chains(t, s->resume, carried);
        if (!how.transposing)
            fetch_ahead(s, j);
        if (!stretched)
            take_steps(t, how, s, b, 0, s->steps);
        else if (!take_stretches(t, how, s, b, carried))
            continue;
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

SBI_INLINE void multiply_strip(size_t rows, bool stretched, const sbi_strip *s)
{
    bool ends_stretch = stretched && s->step % SBI_STRETCH + s->steps >= SBI_STRETCH;
    if (rows <= SBI_TRANSPOSING_ROWS && s->b.column != 1)
        multiply_rows(rows, BY_COLUMNS, stretched, s);
    else if (s->steps == SBI_SHALLOW_STEPS && s->resume && s->finish == NULL && !ends_stretch)
        multiply_shallow(rows, s);
    else
        multiply_rows(rows, BY_ROWS, stretched, s);
}

/* One function for each product and number of rows, so that each has all the registers to itself.
 */
#define DEFINE_MULTIPLY(rows)                                                                      \
    static SBI_NOINLINE void chain_##rows(const sbi_strip *s)                                      \
    {                                                                                              \
        multiply_strip(rows, false, s);                                                            \
    }                                                                                              \
    static SBI_NOINLINE void blocked_##rows(const sbi_strip *s)                                    \
    {                                                                                              \
        multiply_strip(rows, true, s);                                                             \
    }
DEFINE_MULTIPLY(1)
DEFINE_MULTIPLY(2)
DEFINE_MULTIPLY(3)
DEFINE_MULTIPLY(4)
DEFINE_MULTIPLY(5)
DEFINE_MULTIPLY(6)

SBI_INLINE void multiply_halves(sb_type type, const sbi_strip *s)
{
    reading how = {true, type};
    if (s->rows == 1)
        multiply_rows(1, how, false, s);
    else if (s->rows == 2)
        multiply_rows(2, how, false, s);
    else if (s->rows == 3)
        multiply_rows(3, how, false, s);
    else
        multiply_rows(SBI_TRANSPOSING_ROWS, how, false, s);
}

static SBI_NOINLINE void chain_of_halves(const sbi_strip *s)
{
    if (s->b.type == SB_F16)
        multiply_halves(SB_F16, s);
    else
        multiply_halves(SB_BF16, s);
}

static void multiply(const sbi_strip *s)
{
    static void (*const by_rows[][SBI_TILE_ROWS])(const sbi_strip *) = {
        {chain_1, chain_2, chain_3, chain_4, chain_5, chain_6},
        {blocked_1, blocked_2, blocked_3, blocked_4, blocked_5, blocked_6}};
    if (REAL_BITS == 32 && s->b.type != REAL_TYPE)
        chain_of_halves(s);
    else
        by_rows[s->stretched][s->rows - 1](s);
}

static size_t lanes(void)
{
    return LANES;
}

#endif
