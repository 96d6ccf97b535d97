/* The row recipes against their model, in every type and layout. */
#include "arrays.h"
#include "model.h"

typedef enum { SOFTMAX, LOG_SOFTMAX, LOGSUMEXP, LAYER_NORM, RMS_NORM, RECIPES } recipe;
static const char *const NAMES[] = {"softmax", "log_softmax", "logsumexp", "layer_norm",
                                    "rms_norm"};

typedef struct {
    void *start;
    ptrdiff_t row_stride;
    ptrdiff_t stride;
} matrix;

typedef struct {
    recipe which;
    sb_type type;
    size_t rows;
    size_t n;
    matrix x;
    matrix y;
    sb_norm_options options;
    sb_status status;
} call;

static size_t width(const call *c)
{
    return c->which == LOGSUMEXP ? 1 : c->n;
}

static void run(void *context)
{
    call *c = context;
    matrix x = c->x;
    matrix y = c->y;
    if (c->which == LOGSUMEXP)
        c->status = sb_logsumexp(c->type, c->rows, c->n, x.start, x.row_stride, x.stride, y.start,
                                 y.row_stride);
    else if (c->which < LOGSUMEXP)
        c->status = (c->which == SOFTMAX ? sb_softmax : sb_log_softmax)(
            c->type, c->rows, c->n, x.start, x.row_stride, x.stride, y.start, y.row_stride,
            y.stride);
    else
        c->status = (c->which == LAYER_NORM ? sb_layer_norm : sb_rms_norm)(
            c->type, c->rows, c->n, x.start, x.row_stride, x.stride, &c->options, y.start,
            y.row_stride, y.stride);
}

typedef enum {
    ORDINARY,
    UNIT,
    MASKED,
    STEEP,
    COARSE,
    OFFSET,
    WIDE,
    TINY,
    FINITE,
    ONE_SPECIAL,
    ANY,
    ALL_MASKED,
    KINDS
} row_kind;

static double draw(rng *r, sb_type type, row_kind kind)
{
    double ordinary = element_to_double(type, input_uniform(r, type, -10, 10));
    switch (kind) {
    case UNIT:
        return ordinary / 16;
    case MASKED:
        return ordinary > 0 ? ordinary : ordinary > -5 ? -INFINITY : most_negative(type);
    case STEEP: /* terms reach the subnormals and zero */
        return ordinary * (type == SB_F64 ? 40 : 6);
    case COARSE: /* equal maxima, and means that are exact ties */
        return round(ordinary / 4) * 4097;
    case OFFSET:
        return 1000 + ordinary;
    case WIDE:
        return element_to_double(type, input_of_kind(r, type, INPUT_WIDE));
    case TINY:
        return element_to_double(type, input_subnormal(r, type));
    case FINITE:
    case ANY:
        return element_to_double(type,
                                 input_of_kind(r, type, kind == ANY ? INPUT_ANY : INPUT_FINITE));
    case ALL_MASKED:
        return -INFINITY;
    default:
        return ordinary;
    }
}

/* A dense call whose rows take each kind in turn. Its parameters come and go with n. */
static call new_call(recipe which, sb_type type, size_t rows, size_t n)
{
    rng r = {n * RECIPES + which};
    call c = {which,
              type,
              rows,
              n,
              {new_array(rows * n), (ptrdiff_t)n, 1},
              {new_array(rows * n + rows), 0, 1},
              {0},
              SB_OK};
    c.y.row_stride = (ptrdiff_t)width(&c);
    for (size_t i = 0; i < rows; i++) {
        for (size_t j = 0; j < n; j++)
            set_value(type, c.x.start, i * n + j, draw(&r, type, (row_kind)(i % KINDS)));
        if (i % KINDS == ONE_SPECIAL && n > 0)
            element_store(sb_type_size(type), c.x.start, i * n + rng_below(&r, n),
                          input_special(type, n % 10));
    }
    sb_type parameter_type = n % 5 == 0 ? SB_F32 : type;
    void *parameters[2] = {NULL, NULL};
    for (size_t i = 0; i < 2; i++) {
        if ((n >> i) % 2 == 0) {
            parameters[i] = new_array(n);
            input_fill(&r, parameter_type, n % 7 == 0 ? INPUT_ANY : INPUT_ORDINARY, n,
                       parameters[i]);
        }
    }
    c.options =
        (sb_norm_options){sizeof c.options, n % 3 == 0 ? 0 : 1e-5F, parameter_type, parameters[0],
                          parameters[1],    new_array(rows),        new_array(rows)};
    return c;
}

static void free_call(const call *c)
{
    free(c->x.start);
    free(c->y.start);
    free((void *)c->options.scale);
    free((void *)c->options.shift);
    free(c->options.mean);
    free(c->options.rstd);
}

static double *as_doubles(sb_type type, size_t n, const void *array)
{
    double *values = array != NULL ? new_array(n) : NULL;
    for (size_t i = 0; values != NULL && i < n; i++)
        values[i] = value_at(type, array, i);
    return values;
}

/* The model's y for a dense call. `moments`, if not null, receives the means and then each r. */
static void *modelled(const call *c, float *moments)
{
    sb_type working = c->type == SB_F64 ? SB_F64 : SB_F32;
    void *expected = new_array(c->rows * width(c));
    double *x = as_doubles(c->type, c->rows * c->n, c->x.start);
    double *scale = as_doubles(c->options.parameter_type, c->n, c->options.scale);
    double *shift = as_doubles(c->options.parameter_type, c->n, c->options.shift);
    double *y = new_array(c->n);
    for (size_t i = 0; i < c->rows; i++) {
        const double *row = x + i * c->n;
        model_moments m = {0, 0};
        if (c->which == SOFTMAX)
            model_softmax(working, c->n, row, y);
        else if (c->which == LOG_SOFTMAX)
            model_log_softmax(working, c->n, row, y);
        else if (c->which == LOGSUMEXP)
            y[0] = model_logsumexp(working, c->n, row);
        else
            m = model_norm(c->which == LAYER_NORM, c->n, row, scale, shift, c->options.eps, y);
        for (size_t j = 0; j < width(c); j++)
            set_value(c->type, expected, i * width(c) + j, y[j]);
        if (moments != NULL) {
            set_value(SB_F32, moments, i, m.mean);
            set_value(SB_F32, moments, c->rows + i, m.rstd);
        }
    }
    free(x);
    free(scale);
    free(shift);
    free(y);
    return expected;
}

static void expect(call *c, const void *expected, const char *how)
{
    run(c);
    assert_bits(SB_F32, c->status, SB_OK, "status of %s: %s", NAMES[c->which], sb_last_error());
    assert_same_bits(c->type, c->rows * width(c), c->y.start, expected, "%s, %zu rows of %zu, %s",
                     NAMES[c->which], c->rows, c->n, how);
}

static void for_each_recipe(size_t rows, size_t n, void (*check)(call *c))
{
    for (recipe which = 0; which < RECIPES; which++) {
        for (sb_type type = SB_F16; type <= (which >= LAYER_NORM ? SB_F32 : SB_F64); type++) {
            call c = new_call(which, type, rows, n);
            check(&c);
            free_call(&c);
        }
    }
}

static void check_against_model(call *c)
{
    float *moments = new_array(2 * c->rows);
    void *expected = modelled(c, moments);
    for (size_t t = 0; use_target(t); t++) {
        memset(c->y.start, 0xa5, c->rows * width(c) * sb_type_size(c->type));
        expect(c, expected, "against the model");
        assert_same_bits(SB_F32, c->rows, c->options.mean, moments, "%s, mean of %zu",
                         NAMES[c->which], c->n);
        assert_same_bits(SB_F32, c->rows, c->options.rstd, moments + c->rows, "%s, r of %zu",
                         NAMES[c->which], c->n);
    }
    free(expected);
    free(moments);
}

Test(rows, every_recipe_has_the_bits_of_its_model)
{
    static const size_t lengths[] = {31, 32, 33, 47, 64, 65, 100, 129, 1030};
    for (size_t n = 0; n <= 18; n++)
        for_each_recipe(2 * KINDS, n, check_against_model);
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++)
        for_each_recipe(KINDS, lengths[i], check_against_model);
    for_each_recipe(1, 5000, check_against_model);
}

/* Half of these rows have a sum that would be a tie, but for a part too small for a double. */
static void check_near_ties(call *c)
{
    for (size_t i = 0; i < c->rows; i++) {
        const double terms[] = {0, (double)i / -128, -60, -INFINITY};
        const double values[] = {1, (double)i * 0x1p-24, 0x1p-100, 0};
        for (size_t j = 0; j < c->n; j++)
            set_value(c->type, c->x.start, i * c->n + j,
                      (c->which < LAYER_NORM ? terms : values)[j]);
    }
    check_against_model(c);
}

Test(rows, sums_and_means_are_rounded_from_their_exact_values)
{
    for_each_recipe(64, 4, check_near_ties);
}

static void check_modes(call *c)
{
    void *expected = modelled(c, NULL);
    assert_same_in_every_mode(NAMES[c->which], run, c, c->type, c->rows * width(c), c->y.start,
                              expected);
    free(expected);
}

Test(rows, the_callers_floating_point_mode_changes_nothing)
{
    for_each_recipe(KINDS, 37, check_modes);
}

static void copy_matrix(const call *c, size_t n, matrix to, matrix from)
{
    ptrdiff_t size = (ptrdiff_t)sb_type_size(c->type);
    for (ptrdiff_t i = 0; i < (ptrdiff_t)c->rows; i++)
        for (ptrdiff_t j = 0; j < (ptrdiff_t)n; j++)
            memcpy((char *)to.start + (i * to.row_stride + j * to.stride) * size,
                   (char *)from.start + (i * from.row_stride + j * from.stride) * size,
                   (size_t)size);
}

enum { LAYOUTS = 5 };

/* Dense, padded, by columns, reversed, or spread out; touching one of the guard pages. */
static matrix laid_out(const call *c, size_t n, size_t layout, guarded memory, guarded_side side)
{
    ptrdiff_t rows = (ptrdiff_t)c->rows;
    ptrdiff_t columns = (ptrdiff_t)n;
    const ptrdiff_t strides[LAYOUTS][2] = {
        {columns, 1}, {columns + 3, 1}, {1, rows}, {-columns, -1}, {2 * columns, 2}};
    ptrdiff_t last = (rows - 1) * strides[layout][0] + (columns - 1) * strides[layout][1];
    size_t size = sb_type_size(c->type);
    char *low = guarded_at(memory, side, ((size_t)labs(last) + 1) * size);
    return (matrix){last < 0 ? low + (size_t)-last * size : low, strides[layout][0],
                    strides[layout][1]};
}

static void check_layouts(call *c)
{
    size_t bytes = c->rows * (2 * c->n + 3) * sizeof(double);
    guarded memory[2] = {guarded_new(bytes), guarded_new(bytes)};
    matrix got = {new_array(c->rows * c->n), c->y.row_stride, 1};
    run(c);
    for (size_t from = 0; from < LAYOUTS; from++) {
        for (size_t to = 0; to < LAYOUTS + (c->which != LOGSUMEXP); to++) {
            guarded_side side = (from + to + c->n) % 2 == 0 ? GUARDED_END : GUARDED_START;
            call other = *c;
            other.x = laid_out(c, c->n, from, memory[0], side);
            other.y = to == LAYOUTS ? other.x : laid_out(c, width(c), to, memory[1], side);
            copy_matrix(c, c->n, other.x, c->x);
            run(&other);
            assert_bits(SB_F32, other.status, SB_OK, "status: %s", sb_last_error());
            copy_matrix(c, width(c), got, other.y);
            assert_same_bits(c->type, c->rows * width(c), got.start, c->y.start,
                             "%s, rows of %zu, layout %zu to %zu", NAMES[c->which], c->n, from, to);
        }
    }
    free(got.start);
    guarded_free(memory[0]);
    guarded_free(memory[1]);
}

Test(rows, any_layout_and_in_place_give_the_same_bits_within_the_arrays)
{
    for (size_t t = 0; use_target(t); t++) {
        for (size_t n = 1; n < 70; n += n < 4 ? 1 : 13)
            for_each_recipe(KINDS + 1, n, check_layouts);
        for_each_recipe(37, 301, check_layouts);
    }
}

static void check_threads(call *c)
{
    static const size_t counts[] = {2, 3, 64};
    size_t size = sb_type_size(c->type);
    char *alone = new_array(c->rows * width(c));
    for (size_t i = 0; i < c->rows; i++) {
        call one = *c;
        one.rows = 1;
        one.x.start = (char *)c->x.start + i * c->n * size;
        one.y.start = alone + i * width(c) * size;
        run(&one);
    }
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        cr_assert_eq(sb_set_threads(counts[i]), SB_OK);
        memset(c->y.start, 0xa5, c->rows * width(c) * size);
        expect(c, alone, "on threads");
    }
    free(alone);
}

Test(rows, a_row_alone_has_its_bits_in_a_batch_on_any_threads)
{
    for_each_recipe(131, 1001, check_threads);
}
