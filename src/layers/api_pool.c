/* Pooling, one channel of one sample at a time. */
#include <math.h>

#include "src/layers/plan.h"

typedef struct {
    sb_pooling pooling;
    sb_tensor x, y, dx;
    sbi_window_axis axes[SB_MAX_RANK];
    sbi_arithmetic w, wide; /* a channel waits in f64, which holds every type */
    size_t inputs, outputs; /* of a channel */
} plan;

/* The places of a window that lie inside x, along one axis. */
typedef struct {
    size_t first, end, step;
    size_t inside, padded; /* counts of taps */
} extent;

static extent extent_of(const plan *p, int axis, size_t window)
{
    const sbi_window_axis *along = &p->axes[axis];
    ptrdiff_t start = along->start + (ptrdiff_t)(window * along->stride),
              size = (ptrdiff_t)p->x.shape[axis];
    size_t step = along->dilation, before = start < 0 ? sbi_pieces((size_t)-start, step) : 0;
    size_t below =
        start < size ? sbi_least(sbi_pieces((size_t)(size - start), step), along->taps) : 0;
    size_t padded =
        start < size - along->start ? sbi_pieces((size_t)(size - along->start - start), step) : 0;
    size_t inside = below > before ? below - before : 0, first = (size_t)start + before * step;
    return (extent){first, first + inside * step, step, inside, sbi_least(padded, along->taps)};
}

/* Sets *y; or with dx, adds the share of the gradient *y there. */
static void pool_window(const plan *p, const extent *e, const double *x, double *y, double *dx)
{
    bool is_max = p->pooling == SB_POOL_MAX;
    size_t count = p->pooling == SB_POOL_MEAN ? e[0].inside * e[1].inside * e[2].inside
                                              : e[0].padded * e[1].padded * e[2].padded;
    double divisor = sbi_narrowed(&p->w, (double)sbi_most(count, 1)),
           found = is_max ? -INFINITY : 0;
    double share = dx != NULL && !is_max ? sbi_narrowed(&p->w, *y / divisor) : 0;
    size_t best = SIZE_MAX;
    for (size_t i = e[0].first; i != e[0].end; i += e[0].step)
        for (size_t j = e[1].first; j != e[1].end; j += e[1].step)
            for (size_t k = e[2].first; k != e[2].end; k += e[2].step) {
                size_t at = (i * p->x.shape[3] + j) * p->x.shape[4] + k;
                if (is_max && (best == SIZE_MAX || x[at] > found || isnan(x[at])))
                    found = x[best = at];
                else if (!is_max && dx == NULL)
                    found = sbi_narrowed(&p->w, found + x[at]);
                else if (!is_max)
                    dx[at] = sbi_narrowed(&p->w, dx[at] + share);
            }
    if (dx == NULL)
        *y = is_max ? found : sbi_narrowed(&p->w, found / divisor);
    else if (best != SIZE_MAX)
        dx[best] = sbi_narrowed(&p->w, dx[best] + *y);
}

static sb_tensor channel_of(sb_tensor x, size_t index)
{
    return sbi_part_of(sbi_part_of(x, 0, index / x.shape[1], 1), 1, index % x.shape[1], 1);
}

static void pool_channels(void *context, const sbi_call *worker, size_t first, size_t count)
{
    const plan *p = context;
    double *buffer = (double *)worker->scratch, *results = buffer + p->inputs;
    double *dx = p->dx.rank > 0 ? results + p->outputs : NULL;
    for (size_t index = first; index < first + count; index++) {
        sb_tensor input = channel_of(p->x, index), output = channel_of(p->y, index);
        const double *x = sbi_read(&p->wide, &input, buffer);
        double *y = dx != NULL ? sbi_read(&p->wide, &output, results) : results;
        if (dx != NULL)
            memset(dx, 0, p->inputs * sizeof *dx);
        for (size_t i = 0; i < output.shape[2]; i++)
            for (size_t j = 0; j < output.shape[3]; j++) {
                extent e[] = {extent_of(p, 2, i), extent_of(p, 3, j), {0, 0, 0, 0, 0}};
                for (size_t k = 0; k < output.shape[4]; k++) {
                    e[2] = extent_of(p, 4, k);
                    pool_window(p, e, x, y++, dx);
                }
            }
        output = dx != NULL ? channel_of(p->dx, index) : output;
        double *found = dx != NULL ? dx : results;
        sbi_evaluate(&p->wide, sbi_scaling(1), sbi_count_of(&output), found, found, NULL,
                     NULL); /* for one NaN */
        sbi_write(&p->wide, &output, found);
    }
}

static sb_status run(sbi_call *call, const void *arguments, bool backward)
{
    SBI_READ_ARGUMENTS(sb_pool_args, dilation);
    plan p = {a->pooling, .dx = {0}};
    if ((unsigned)a->pooling > SB_POOL_MEAN_OF_PADDED)
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: %d is not an sb_pooling", call->function,
                        (int)a->pooling);
    sb_tensor y = a->y;
    y.rank = a->x.rank;
    memcpy(y.shape, a->x.shape, SBI_PLACES * sizeof *y.shape);
    const sbi_operand operands[] = {{"x", SBI_INPUT, false, &a->x, NULL},
                                    {"y", backward ? SBI_INPUT : SBI_OUTPUT, false, &a->y, &y},
                                    {"dx", SBI_OUTPUT, false, &a->dx, &a->x}};
    if (sbi_read_windows(call->function, a->x.rank, a->taps, a->stride, a->padding, a->dilation,
                         p.axes) != SB_OK ||
        sbi_check_tensors(call->function, 2 + (size_t)backward, operands) != SB_OK)
        return SB_ERROR_ARGUMENT;
    if (sbi_count_of(backward ? &a->dx : &a->y) == 0)
        return SB_OK;
    p.x = sbi_with_all_places(a->x);
    p.y = sbi_with_all_places(a->y);
    p.dx = backward ? sbi_with_all_places(a->dx) : p.dx;
    p.w = sbi_arithmetic_for(call->variant, a->x.type);
    p.wide = sbi_arithmetic_for(call->variant, SB_F64);
    size_t channels = y.shape[0] * y.shape[1], work = sbi_count_of(&p.x) + sbi_count_of(&p.y),
           bytes = 0;
    p.inputs = sbi_count_of(&p.x) / channels;
    p.outputs = sbi_count_of(&p.y) / channels;
    (void)sbi_add_part(&bytes, (1 + (size_t)backward) * p.inputs + p.outputs, sizeof(double));
    return sbi_share_lines(call, channels, 1, work, bytes, pool_channels, &p);
}

static sb_status forward(sbi_call *call, void *arguments)
{
    return run(call, arguments, false);
}

static sb_status backward(sbi_call *call, void *arguments)
{
    return run(call, arguments, true);
}

sb_status sb_pool(const sb_pool_args *args)
{
    return sbi_run(__func__, forward, (void *)args);
}

sb_status sb_pool_backward(const sb_pool_args *args)
{
    return sbi_run(__func__, backward, (void *)args);
}
