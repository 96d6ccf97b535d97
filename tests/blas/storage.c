#include "storage.h"

#include <math.h>

static sb_type type_of(const trial *t)
{
    return t->k.single ? SB_F32 : SB_F64;
}

static void *allocate(trial *t, size_t bytes)
{
    void *block = calloc(bytes + (bytes == 0), 1);
    if (block == NULL || t->blocks == sizeof t->allocated / sizeof *t->allocated)
        abort();
    return t->allocated[t->blocks++] = block;
}

size_t pick(trial *t, size_t bound)
{
    return rng_below(&t->r, bound);
}

size_t draw_size(trial *t, size_t most)
{
    size_t size = pick(t, 3) == 0 ? 1 + pick(t, most) : ((size_t)1 << pick(t, 14)) + pick(t, 3) - 1;
    return size <= most && (size > 0 || pick(t, 4) == 0) ? size : draw_size(t, most);
}

static double draw_real(trial *t)
{
    uint64_t bits = t->any_bits && pick(t, 4) == 0 ? input_any(&t->r, type_of(t))
                    : t->any_bits && pick(t, 2) == 0
                        ? input_special(type_of(t), pick(t, 2) * INPUT_SPECIALS / 2)
                        : input_uniform(&t->r, type_of(t), -1, 1);
    return element_is_nan(type_of(t), bits) ? NAN : element_to_double(type_of(t), bits);
}

value draw_scalar(trial *t, bool real)
{
    if (pick(t, 3) == 0)
        return (value){pick(t, 3) > 0, 0};
    value s = {draw_real(t), 0};
    s.im = t->k.is_complex && !real ? draw_real(t) : 0;
    return s;
}

grid draw_grid(trial *t, size_t rows, size_t columns)
{
    grid g = {rows, columns, allocate(t, rows * columns * sizeof(value))};
    for (size_t i = 0; i < rows * columns; i++) {
        g.at[i].re = draw_real(t);
        g.at[i].im = t->k.is_complex ? draw_real(t) : 0;
    }
    return g;
}

grid applied(trial *t, grid g, int trans)
{
    grid h = {trans == PLAIN ? g.rows : g.columns, trans == PLAIN ? g.columns : g.rows,
              allocate(t, g.rows * g.columns * sizeof(value))};
    for (size_t i = 0; i < h.rows; i++) {
        for (size_t j = 0; j < h.columns; j++) {
            value z = trans == PLAIN ? *cell(g, i, j) : *cell(g, j, i);
            *cell(h, i, j) = (value){z.re, trans == ADJOINT ? -z.im : z.im};
        }
    }
    return h;
}

static bool holds(stored s, size_t i, size_t j)
{
    return i <= j + s.below && j <= i + s.above;
}

void reshape(grid g, stored shape, bool mirrored)
{
    for (size_t i = 0; i < g.rows; i++) {
        for (size_t j = 0; j < g.columns; j++) {
            value *z = cell(g, i, j);
            if (!holds(shape, i, j)) {
                *z = mirrored && holds(shape, j, i) ? *cell(g, j, i) : (value){0, 0};
                z->im = shape.hermitian ? -z->im : z->im;
            } else if (i == j && shape.hermitian) {
                z->im = 0;
            }
        }
    }
}

stored triangle_shape(form f, int uplo, size_t band)
{
    return (stored){f, uplo == LOWER ? band : 0, .above = uplo == UPPER ? band : 0};
}

static size_t index_of(const trial *t, stored s, grid g, size_t i, size_t j)
{
    size_t leading = (size_t)abs(s.leading);
    if (s.form == VECTOR)
        return (s.leading < 0 ? g.rows - 1 - i : i) * leading;
    size_t line = t->layout == BY_ROWS ? i : j;
    size_t along = t->layout == BY_ROWS ? j : i;
    size_t before = t->layout == BY_ROWS ? s.below : s.above;
    if (s.form == PACKED)
        return along + (before > 0 ? line * (line + 1) / 2 : line * (2 * g.rows - line - 1) / 2);
    return line * leading + (s.form == BAND ? before + along - line : along);
}

static void *filled(trial *t, stored s, grid g)
{
    sb_type type = type_of(t);
    size_t size = sb_type_size(type);
    size_t parts = 1 + t->k.is_complex;
    void *data = allocate(t, s.reals * size);
    for (size_t i = 0; i < s.reals; i++)
        element_store(size, data, i, element_format_of(type).nan + 1954);
    for (size_t i = 0; i < g.rows; i++) {
        for (size_t j = 0; j < g.columns; j++) {
            const double z[] = {cell(g, i, j)->re, cell(g, i, j)->im};
            for (size_t part = 0; holds(s, i, j) && !(s.unit && i == j) && part < parts; part++)
                if (!(s.hermitian && i == j && part == 1))
                    element_store(size, data, index_of(t, s, g, i, j) * parts + part,
                                  isnan(z[part]) ? element_format_of(type).nan
                                                 : element_from_double(type, z[part]));
        }
    }
    return data;
}

stored store(trial *t, grid g, stored shape)
{
    size_t lines = t->layout == BY_ROWS ? g.rows : g.columns;
    size_t length = shape.form == BAND     ? shape.below + shape.above + 1
                    : t->layout == BY_ROWS ? g.columns
                                           : g.rows;
    size_t leading = length + (length == 0) + pick(t, 3);
    size_t numbers = lines == 0 ? 0 : (lines - 1) * leading + length;
    shape.leading = (int)leading;
    if (shape.form == PACKED)
        numbers = g.rows * (g.rows + 1) / 2;
    if (shape.form == VECTOR) {
        shape.leading = (const int[]){1, 1, 1, 2, -1, -3}[pick(t, 6)];
        numbers = g.rows == 0 ? 0 : (g.rows - 1) * (size_t)abs(shape.leading) + 1;
    }
    shape.reals = numbers * (1 + t->k.is_complex);
    shape.data = filled(t, shape, g);
    return shape;
}

stored store_full(trial *t, grid g)
{
    return store(t, g, (stored){FULL, EVERY, .above = EVERY});
}

stored store_vector(trial *t, grid g)
{
    return store(t, g, (stored){VECTOR, EVERY, .above = EVERY});
}

void assert_holds(trial *t, stored s, grid expected)
{
    assert_same_bits(type_of(t), s.reals, s.data, filled(t, s, expected),
                     "%s, %s, layout %d, leading %d, %zu threads", t->description,
                     t->k.is_complex ? "complex" : "real", t->layout, s.leading, sb_threads());
}

void run_trials(size_t count, void (*one)(trial *t))
{
    for (size_t target = 0; use_target(target); target++) {
        for (size_t i = 0; i < count; i++) {
            trial t = {
                {rng_mix(i)}, {i & 1, i & 2}, i % 5 == 0, .layout = i & 4 ? BY_ROWS : BY_COLUMNS};
            cr_assert_eq(sb_set_threads(i % 3 == 0 ? 3 : 1), SB_OK);
            one(&t);
            while (t.blocks > 0)
                free(t.allocated[--t.blocks]);
        }
    }
}
