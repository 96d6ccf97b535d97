/* The checks of a convolution; and a transposed one as several plain ones. */
#include <math.h>

#include "src/layers/plan.h"
#include "src/linalg/internal.h"

enum { MOST = 1 << 24, GRAIN = 1 << 19 };

typedef enum { PLAIN, TRANSPOSED, FOR_WEIGHT } direction;

sb_tensor sbi_with_all_places(sb_tensor x)
{
    for (int axis = SB_MAX_RANK - 1, from = x.rank - 1; x.rank > 0 && axis >= SBI_PLACES;
         axis--, from--) {
        x.shape[axis] = from >= SBI_PLACES ? x.shape[from] : 1;
        x.strides[axis] = from >= SBI_PLACES ? x.strides[from] : 0;
    }
    x.rank = x.rank > 0 ? SB_MAX_RANK : 0;
    return x;
}

sb_status sbi_read_windows(const char *function, int rank, const size_t *taps, const size_t *stride,
                           const size_t *padding, const size_t *dilation, sbi_window_axis *axes)
{
    if (rank <= SBI_PLACES || rank > SB_MAX_RANK)
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: the rank of x is %d, not 3, 4 or 5", function,
                        rank);
    for (int axis = 0; axis < SB_MAX_RANK; axis++) {
        int i = axis - SBI_PLACES - (SB_MAX_RANK - rank);
        axes[axis] = (sbi_window_axis){0, 1, 1, 1, 0, 1};
        if (i < 0)
            continue;
        if (taps[i] == 0 ||
            sbi_most(sbi_most(taps[i], stride[i]), sbi_most(padding[i], dilation[i])) > MOST)
            return sbi_refuse(function, "a window has no taps, or a number above 2^24");
        axes[axis] = (sbi_window_axis){-(ptrdiff_t)padding[i],
                                       sbi_most(stride[i], 1),
                                       sbi_most(dilation[i], 1),
                                       taps[i],
                                       0,
                                       1};
    }
    return SB_OK;
}

static ptrdiff_t floor_div(ptrdiff_t a, size_t b)
{
    return (a < 0 ? a - (ptrdiff_t)b + 1 : a) / (ptrdiff_t)b;
}

/* The windows over x that give the places phase, phase + stride, ... of a transposed convolution.
 */
static sbi_window_axis windows_of_phase(const sbi_window_axis *axis, size_t phase)
{
    sbi_window_axis windows = {0, 1, 1, 0, 0, 0};
    for (ptrdiff_t k = (ptrdiff_t)axis->taps - 1; k >= 0; k--) {
        ptrdiff_t distance = (ptrdiff_t)phase - axis->start - k * (ptrdiff_t)axis->dilation;
        ptrdiff_t place = floor_div(distance, axis->stride);
        if (place * (ptrdiff_t)axis->stride != distance)
            continue;
        if (windows.taps == 0) {
            windows.start = place;
            windows.first_tap = k;
        } else if (windows.taps == 1) {
            windows.dilation = (size_t)(place - windows.start);
            windows.tap_step = k - windows.first_tap;
        }
        windows.taps++;
    }
    return windows;
}

/* Keeps only the taps that lie inside x for window j. Returns how many windows have just those. */
static size_t trim(sbi_window_axis *axis, size_t j, size_t size)
{
    size_t run = SIZE_MAX, before = 0, inside = 0;
    axis->start += (ptrdiff_t)j;
    for (size_t k = 0; k < axis->taps; k++) {
        ptrdiff_t place = axis->start + (ptrdiff_t)(k * axis->dilation);
        before += place < 0;
        inside += place >= 0 && place < (ptrdiff_t)size;
        if (place < (ptrdiff_t)size)
            run = sbi_least(run, place < 0 ? (size_t)-place : size - (size_t)place);
    }
    axis->start += (ptrdiff_t)(before * axis->dilation);
    axis->first_tap += (ptrdiff_t)before * axis->tap_step;
    axis->taps = inside;
    return run;
}

typedef struct {
    const sbi_call *call;
    bool trims;   /* a weight is not finite, so a padding zero, which is no term, would give NaN */
    size_t bytes; /* of scratch for each thread; with no scratch yet, this is all that is found */
} walk;

/* Transposes this axis and the later ones. */
static void each_phase(walk *state, const sbi_correlation *c, int axis) // NOLINT(misc-no-recursion)
{
    if (axis == SB_MAX_RANK) {
        if (state->call->scratch == NULL)
            state->bytes = sbi_most(state->bytes, sbi_correlation_bytes(state->call->variant, c));
        else
            sbi_correlate(state->call, c);
        return;
    }
    size_t stride = c->axes[axis].stride, size = c->y.shape[axis];
    for (size_t phase = 0; phase < sbi_least(stride, size); phase++) {
        size_t count = sbi_pieces(size - phase, stride);
        for (size_t j = 0, run = count; j < count; j += run) {
            sbi_correlation part = *c;
            part.axes[axis] = windows_of_phase(&c->axes[axis], phase);
            if (state->trims)
                run = sbi_least(trim(&part.axes[axis], j, c->x.shape[axis]), count - j);
            part.y = sbi_part_of(c->y, axis, phase + j * stride, run);
            part.y.strides[axis] = (ptrdiff_t)((size_t)c->y.strides[axis] * stride);
            each_phase(state, &part, axis + 1);
        }
    }
}

static bool is_finite(const sbi_arithmetic *w, const sb_tensor *weight)
{
    enum { RUN = 2048 };
    double buffer[RUN], sum = 0;
    sb_tensor x = sbi_simplest(*weight);
    size_t n = x.shape[x.rank - 1];
    for (size_t line = 0; line < sbi_count_of(&x) / n; line++) {
        sb_tensor row = x;
        size_t rest = line;
        for (int axis = 0; axis < x.rank - 1; rest /= x.shape[axis++])
            row = sbi_part_of(row, axis, rest % x.shape[axis], 1);
        for (size_t first = 0; first < n; first += RUN) {
            sb_tensor run = sbi_part_of(row, x.rank - 1, first, sbi_least(n - first, RUN));
            sum +=
                sbi_total(w, SB_SUM, SB_F32, sbi_count_of(&run), sbi_read(w, &run, buffer), NULL);
        }
    }
    return isfinite(sum);
}

static sb_status check(const char *function, direction way, const sb_convolution_args *a,
                       sbi_correlation *c)
{
    if (sbi_read_windows(function, a->x.rank, a->weight.shape + SBI_PLACES, a->stride, a->padding,
                         a->dilation, c->axes) != SB_OK)
        return SB_ERROR_ARGUMENT;
    size_t groups = sbi_most(a->groups, 1), first = (way == TRANSPOSED ? a->x : a->y).shape[1];
    size_t second = (way == TRANSPOSED ? a->y : a->x).shape[1];
    if (first == 0 || second == 0 || first % groups != 0 || second % groups != 0) {
        (void)sbi_fail(SB_ERROR_ARGUMENT,
                       "%s: x has %zu channels and y has %zu, which do not make %zu groups",
                       function, a->x.shape[1], a->y.shape[1], groups);
        return SB_ERROR_ARGUMENT;
    }
    sb_tensor weight = a->weight, y = a->y, bias = sbi_vector_of(NULL, SB_F32, a->y.shape[1]);
    weight.rank = y.rank = a->x.rank;
    weight.shape[0] = first;
    weight.shape[1] = second / groups;
    y.shape[0] = a->x.shape[0];
    const sbi_operand weights = {"weight", way == FOR_WEIGHT ? SBI_OUTPUT : SBI_INPUT, false,
                                 &a->weight, &weight};
    const sbi_operand results = {"y", way == FOR_WEIGHT ? SBI_INPUT : SBI_OUTPUT, false, &a->y, &y};
    const sbi_operand operands[] = {{"x", SBI_INPUT, false, &a->x, NULL},
                                    {"bias", SBI_INPUT, true, &a->bias, &bias},
                                    way == FOR_WEIGHT ? results : weights,
                                    way == FOR_WEIGHT ? weights : results};
    if (sbi_check_tensors(function, SBI_COUNT(operands), operands) != SB_OK)
        return SB_ERROR_ARGUMENT;
    c->x = sbi_with_all_places(a->x);
    c->y = sbi_with_all_places(a->y);
    c->weight = sbi_part_of(sbi_with_all_places(a->weight), 0, 0, first / groups);
    c->group_stride = (ptrdiff_t)((size_t)c->weight.strides[0] * c->weight.shape[0]);
    c->weight = way == TRANSPOSED ? sbi_swapped(c->weight, 0, 1) : c->weight;
    c->bias = a->bias;
    c->groups = groups;
    c->exact = a->exact;
    c->for_weight = way == FOR_WEIGHT;
    return SB_OK;
}

/* With one tap and plain planes, each sample is a matrix product that needs nothing staged. */
static bool is_pointwise(const sbi_correlation *c, sbi_product *product)
{
    enum { LEAST_PLACES = 32 };
    sb_tensor x = sbi_simplest(sbi_part_of(sbi_part_of(c->x, 0, 0, 1), 1, 0, 1));
    sb_tensor y = sbi_simplest(sbi_part_of(sbi_part_of(c->y, 0, 0, 1), 1, 0, 1));
    bool plain = !c->for_weight && !c->exact && c->groups == 1 && y.shape[0] >= LEAST_PLACES &&
                 x.rank == 1 && y.rank == 1 && c->x.type == c->y.type &&
                 c->weight.type == c->y.type && (c->bias.rank == 0 || c->bias.type == c->y.type);
    for (int axis = SBI_PLACES; axis < SB_MAX_RANK; axis++)
        plain = plain && c->axes[axis].taps == 1 && c->axes[axis].stride == 1 &&
                c->axes[axis].start == 0 && c->x.shape[axis] == c->y.shape[axis] &&
                (c->x.shape[axis] == 1 ||
                 c->x.strides[axis] * y.strides[0] == c->y.strides[axis] * x.strides[0]);
    *product = (sbi_product){
        c->y.shape[1],
        y.shape[0],
        c->x.shape[1],
        1,
        c->bias.rank > 0,
        sbi_view_of(c->weight.data, c->y.type, c->weight.strides[0], c->weight.strides[1]),
        sbi_stacked(sbi_view_of(x.data, x.type, c->x.strides[1], x.strides[0]), c->x.strides[0], 0),
        sbi_view_of(c->bias.data, c->y.type, c->bias.strides[0], 0),
        sbi_stacked(sbi_view_of(y.data, y.type, c->y.strides[1], y.strides[0]), c->y.strides[0], 0),
        SB_PRODUCT_CHAIN};
    return plain && x.strides[0] != 0;
}

static sb_status run(sbi_call *call, const void *arguments, direction way)
{
    SBI_READ_ARGUMENTS(sb_convolution_args, exact);
    sbi_correlation c;
    if (check(call->function, way, a, &c) != SB_OK)
        return SB_ERROR_ARGUMENT;
    sbi_arithmetic w = sbi_arithmetic_for(call->variant, c.x.type);
    if (sbi_count_of(&c.y) == 0) {
        sb_tensor zeros = {&(double){0}, SB_F64, a->weight.rank, {0}, {0}};
        memcpy(zeros.shape, a->weight.shape, sizeof zeros.shape);
        if (way == FOR_WEIGHT)
            sbi_move(&w, &a->weight, &zeros);
        return SB_OK;
    }
    sbi_product product;
    if (is_pointwise(&c, &product))
        return sbi_multiply_batch(call, c.y.shape[0], &product);
    sbi_choose_threads(
        call, sbi_times(sbi_count_of(&c.y), sbi_count_of(&c.weight) / c.weight.shape[0] + w.lanes),
        GRAIN);
    c.threads = call->threads;

    /* All scratch is found before anything is written. */
    int first_axis = way == TRANSPOSED ? SBI_PLACES : SB_MAX_RANK;
    walk state = {call, way == TRANSPOSED && !is_finite(&w, &a->weight), 0};
    each_phase(&state, &c, first_axis);
    sbi_small_scratch small;
    if (sbi_reserve(call, &small, call->threads, state.bytes, 0) == NULL)
        return SB_ERROR_MEMORY;
    each_phase(&state, &c, first_axis);
    return SB_OK;
}

static sb_status plain(sbi_call *call, void *arguments)
{
    return run(call, arguments, PLAIN);
}

static sb_status transposed(sbi_call *call, void *arguments)
{
    return run(call, arguments, TRANSPOSED);
}

static sb_status for_weight(sbi_call *call, void *arguments)
{
    return run(call, arguments, FOR_WEIGHT);
}

sb_status sb_convolve(const sb_convolution_args *args)
{
    return sbi_run(__func__, plain, (void *)args);
}

sb_status sb_convolve_transposed(const sb_convolution_args *args)
{
    return sbi_run(__func__, transposed, (void *)args);
}

sb_status sb_convolve_weight_gradient(const sb_convolution_args *args)
{
    return sbi_run(__func__, for_weight, (void *)args);
}
