/* The convolutions against their recipes in plain loops, on seeded geometries and layouts. */
#include "support.h"

#include <math.h>
#include <string.h>

typedef enum { PLAIN, TRANSPOSED, FOR_WEIGHT } direction;
static sb_status (*const CALLS[])(const sb_convolution_args *) = {
    sb_convolve, sb_convolve_transposed, sb_convolve_weight_gradient};

/* Of rank 4. `image` is what the windows slide over, and `windows` has a place for each. */
typedef struct {
    sb_convolution_args args;
    sb_tensor image, windows, weight;
} problem;

static uint64_t seed = 1;

static size_t below(size_t bound)
{
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(seed >> 33) % bound;
}

static size_t count_of(const sb_tensor *x)
{
    return x->shape[0] * x->shape[1] * x->shape[2] * x->shape[3];
}

static ptrdiff_t place(const sb_tensor *x, size_t a, size_t b, size_t c, size_t d)
{
    return (ptrdiff_t)a * x->strides[0] + (ptrdiff_t)b * x->strides[1] +
           (ptrdiff_t)c * x->strides[2] + (ptrdiff_t)d * x->strides[3];
}

static double get(const sb_tensor *x, ptrdiff_t at)
{
    return x->type == SB_F64 ? ((const double *)x->data)[at] : ((const float *)x->data)[at];
}

static void set(const sb_tensor *x, ptrdiff_t at, double value)
{
    value = isnan(value) ? NAN : value;
    if (x->type == SB_F64)
        ((double *)x->data)[at] = value;
    else
        ((float *)x->data)[at] = (float)value;
}

static double step(sb_type type, double a, double b, double t)
{
    return type == SB_F64 ? fma(a, b, t) : fmaf((float)a, (float)b, (float)t);
}

/* Dense, with its axes in one of three orders. */
static sb_tensor draw(sb_type type, size_t a, size_t b, size_t c, size_t d)
{
    static const int ORDERS[][4] = {{0, 1, 2, 3}, {0, 2, 3, 1}, {3, 1, 0, 2}};
    sb_tensor x =
        sb_tensor_of(malloc(a * b * c * d * sb_type_size(type)), type, 4, (size_t[]){a, b, c, d});
    const int *order = ORDERS[below(5) / 2];
    for (size_t i = 4, stride = 1; i-- > 0; stride *= x.shape[order[i]])
        x.strides[order[i]] = (ptrdiff_t)stride;
    for (size_t i = 0; i < count_of(&x); i++)
        set(&x, (ptrdiff_t)i, (double)below(1 << 30) * 0x1p-29 - 1);
    return x;
}

/* Where a tap of a window lies along an axis, or -1 outside. */
static ptrdiff_t reach(const problem *p, int axis, size_t window, size_t tap)
{
    size_t at =
        window * p->args.stride[axis] + tap * p->args.dilation[axis] - p->args.padding[axis];
    return at < p->image.shape[2 + axis] ? (ptrdiff_t)at : -1;
}

/* The element of the image under a window's tap. */
static double under(const problem *p, size_t n, size_t c, size_t i, size_t j, size_t k, size_t l)
{
    ptrdiff_t row = reach(p, 0, i, k), column = reach(p, 1, j, l);
    return row < 0 || column < 0
               ? 0
               : get(&p->image, place(&p->image, n, c, (size_t)row, (size_t)column));
}

static double plain(const problem *p, size_t n, size_t o, size_t i, size_t j)
{
    const sb_tensor *w = &p->weight;
    size_t first = o / (w->shape[0] / p->args.groups) * w->shape[1];
    double t = 0;
    for (size_t k = 0; k < w->shape[2]; k++)
        for (size_t l = 0; l < w->shape[3]; l++)
            for (size_t c = 0; c < w->shape[1]; c++)
                t = step(w->type, under(p, n, first + c, i, j, k, l), get(w, place(w, o, c, k, l)),
                         t);
    return t;
}

/* The window whose tap lies at this place, or -1. */
static ptrdiff_t window_at(const problem *p, int axis, size_t at, size_t tap)
{
    size_t distance = at + p->args.padding[axis] - tap * p->args.dilation[axis],
           stride = p->args.stride[axis];
    return distance % stride == 0 && distance / stride < p->windows.shape[2 + axis]
               ? (ptrdiff_t)(distance / stride)
               : -1;
}

static double transposed(const problem *p, size_t n, size_t c, size_t row, size_t column)
{
    const sb_tensor *w = &p->weight;
    size_t outputs = w->shape[0] / p->args.groups, first = c / w->shape[1] * outputs;
    double t = 0;
    for (size_t k = w->shape[2]; k-- > 0;) {
        for (size_t l = w->shape[3]; l-- > 0;) {
            ptrdiff_t i = window_at(p, 0, row, k), j = window_at(p, 1, column, l);
            for (size_t o = first; i >= 0 && j >= 0 && o < first + outputs; o++)
                t = step(w->type, get(&p->windows, place(&p->windows, n, o, (size_t)i, (size_t)j)),
                         get(w, place(w, o, c % w->shape[1], k, l)), t);
        }
    }
    return t;
}

static double for_weight(const problem *p, size_t o, size_t c, size_t k, size_t l)
{
    const sb_tensor *w = &p->weight, *y = &p->windows;
    size_t room = ((size_t)1 << 20) / (p->image.shape[1] * w->shape[2] * w->shape[3]);
    room = room < 512 ? 512 : room;
    size_t width = y->shape[3], area = y->shape[2] * width;
    size_t unit = room >= area    ? area
                  : room >= width ? width
                                  : 1,
           within = room >= area    ? SIZE_MAX
                    : room >= width ? area
                                    : width;
    size_t first = o / (w->shape[0] / p->args.groups) * w->shape[1];
    double total = 0, t = 0;
    for (size_t at = 0; at < y->shape[0] * area; at++) {
        if (at % within % (room / unit * unit) == 0) {
            total = step(w->type, t, 1, total);
            t = 0;
        }
        size_t n = at / area, i = at % area / width, j = at % width;
        t = step(w->type, under(p, n, first + c, i, j, k, l), get(y, place(y, n, o, i, j)), t);
    }
    return step(w->type, t, 1, total);
}

static void check(problem p, direction way)
{
    sb_tensor result = way == PLAIN        ? p.windows
                       : way == TRANSPOSED ? p.image
                                           : p.weight,
              expected = result;
    sb_type type = result.type;
    size_t count = count_of(&result), *shape = result.shape;
    sb_tensor bias = draw(type, shape[1], 1, 1, 1);
    bias.strides[0] = 1;
    bias.rank = way != FOR_WEIGHT && below(2);
    result.data = malloc(count * sb_type_size(type));
    expected.data = malloc(count * sb_type_size(type));
    for (size_t at = 0; at < count; at++) {
        size_t d = at % shape[3], c = at / shape[3] % shape[2],
               b = at / shape[3] / shape[2] % shape[1], a = at / (count / shape[0]);
        double t = (way == PLAIN        ? plain
                    : way == TRANSPOSED ? transposed
                                        : for_weight)(&p, a, b, c, d);
        set(&expected, place(&expected, a, b, c, d),
            step(type, t, 1, bias.rank ? get(&bias, (ptrdiff_t)b) : 0));
    }
    p.args.x = way == TRANSPOSED ? p.windows : p.image;
    p.args.y = way == FOR_WEIGHT ? p.windows : result;
    p.args.weight = way == FOR_WEIGHT ? result : p.weight;
    p.args.bias = bias;
    for (size_t i = 0; sb_target_at(i) != NULL; i++) {
        cr_assert_eq(sb_set_target(sb_target_at(i)), SB_OK);
        cr_assert_eq(sb_set_threads(1 + below(3)), SB_OK);
        memset(result.data, 0x55, count * sb_type_size(type));
        cr_assert_eq(CALLS[way](&p.args), SB_OK, "%s", sb_last_error());
        assert_same_bits(type, count, result.data, expected.data,
                         "direction %d, weight %zu x %zu x %zu x %zu", (int)way, p.weight.shape[0],
                         p.weight.shape[1], p.weight.shape[2], p.weight.shape[3]);
    }
    free(bias.data);
    free(result.data);
    free(expected.data);
}

static problem make(sb_type type, size_t batch, size_t groups, size_t inputs, size_t outputs,
                    size_t height, size_t width, size_t most_taps)
{
    problem p = {.args = {.struct_size = sizeof p.args, .groups = groups}};
    size_t taps[2], windows[2], sizes[] = {height, width};
    for (int axis = 0; axis < 2; axis++) {
        bool pointwise = most_taps == 1;
        taps[axis] = 1 + below(most_taps);
        p.args.stride[axis] = pointwise ? 1 : 1 + below(3);
        p.args.dilation[axis] = 1 + below(2);
        p.args.padding[axis] = pointwise ? 0 : below(4);
        windows[axis] = pointwise ? sizes[axis] : sizes[axis] / p.args.stride[axis] + 1 + below(2);
    }
    p.image = draw(type, batch, groups * inputs, height, width);
    p.windows = draw(type, batch, groups * outputs, windows[0], windows[1]);
    p.weight = draw(type, groups * outputs, inputs, taps[0], taps[1]);
    return p;
}

static void check_all(problem p)
{
    for (direction way = PLAIN; way <= FOR_WEIGHT; way++)
        check(p, way);
    free(p.image.data);
    free(p.windows.data);
    free(p.weight.data);
}

Test(convolution, small_ones_are_the_recipe)
{
    static const size_t CHANNELS[][3] = {{1, 1, 1},  {1, 3, 17}, {1, 33, 5}, {2, 4, 3},
                                         {19, 1, 1}, {3, 1, 2},  {1, 32, 20}};
    for (size_t round = 0; round < 140; round++) {
        const size_t *c = CHANNELS[round % 7], batch = 1 + below(3), height = 1 + below(9),
                     width = 1 + below(12);
        check_all(make(round % 3 ? SB_F32 : SB_F64, batch, c[0], c[1], c[2], height, width,
                       round % 5 ? 4 : 1));
    }
}

Test(convolution, large_ones_are_the_recipe_across_their_blocks)
{
    check_all(make(SB_F32, 2, 1, 2100, 2, 1, 700, 1)); /* parts of a row */
    check_all(make(SB_F32, 2, 1, 2100, 2, 30, 20, 1)); /* whole rows */
    check_all(make(SB_F32, 5, 700, 1, 1, 20, 20, 1));  /* whole samples */
    check_all(make(SB_F64, 2, 1, 3, 18, 70, 90, 3));
}

Test(convolution, a_weight_that_is_not_finite_meets_padding_only_in_a_plain_one)
{
    for (size_t round = 0; round < 30; round++) {
        problem p = make(SB_F32, 1, 1, 2, 3, 7, 6, 4);
        set(&p.weight, (ptrdiff_t)below(count_of(&p.weight)), INFINITY);
        check_all(p);
    }
}

Test(convolution, an_exact_one_loses_nothing_to_cancellation)
{
    float x[] = {1e30F, 1, -1e30F, 2}, ones[] = {1, 1, 1, 1}, y[4] = {0};
    const size_t four[] = {1, 1, 4}, one[] = {1, 1, 1};
    sb_convolution_args a = {sizeof a, sb_tensor_of(x, SB_F32, 3, four),
                             sb_tensor_of(ones, SB_F32, 3, four),
                             .y = sb_tensor_of(y, SB_F32, 3, one), .exact = true};
    cr_assert(sb_convolve(&a) == SB_OK && y[0] == 3);
    a.y = a.weight;
    a.weight = sb_tensor_of(y + 1, SB_F32, 3, one);
    cr_assert(sb_convolve_weight_gradient(&a) == SB_OK && y[1] == 3);
    a.weight = a.y;
    a.y = sb_tensor_of(y, SB_F32, 3, four);
    cr_assert(sb_convolve_transposed(&a) == SB_OK && y[2] == 1 && y[3] == 3);
}
