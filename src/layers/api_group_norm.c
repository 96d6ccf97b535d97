/* Group norm, on each group of a sample as one dense line. The gradients of its parameters take
 * each channel as a line. */
#include "src/base/target.h"
#include "src/frame/conversions.h"
#include "src/layers/tensor.h"
#include "src/rows/loops.h"

SBI_VARIANT_TABLE(sbi_norm_loop, sbi_norm_f32);
SBI_VARIANT_TABLE(sbi_loop, sbi_rsqrt_f64);

typedef struct {
    const sb_group_norm_args *a;
    sbi_arithmetic w;
    size_t groups, channels, places; /* the second of a group, and the third of a channel */
    size_t n, line_bytes;            /* of a group */
    sbi_channel_lines lines;
} plan;

static sb_tensor group_of(const plan *p, sb_tensor x, size_t index)
{
    return sbi_part_of(sbi_part_of(x, 0, index / p->groups, 1), 1, index % p->groups * p->channels,
                       p->channels);
}

/* A group's statistics, as a vector over the batch. */
static sb_tensor over_batch(sb_tensor statistics, size_t group)
{
    statistics = sbi_part_of(statistics, 1, group, 1);
    statistics.rank = statistics.rank > 0;
    return statistics;
}

/* y = x * scale, and then with a shift y = y + shift. */
static void scale_channels(const plan *p, size_t index, const sb_tensor *shift, char *y,
                           const char *x, void *buffer)
{
    const sbi_arithmetic *w = &p->w;
    size_t first = index % p->groups * p->channels;
    sb_tensor factors = sbi_part_of(p->a->scale, 0, first, p->channels),
              addends = sbi_part_of(*shift, 0, first, p->channels);
    if (p->places != 1) {
        for (size_t i = 0, at = 0; i < p->channels; i++, at += p->places * w->size) {
            sbi_step step = {SBI_AFFINE, 0, sbi_get(w, &factors, i, 1),
                             sbi_get(w, &addends, i, -0.0)};
            sbi_evaluate(w, step, p->places, y + at, x + at, NULL, NULL);
        }
        return;
    }
    if (factors.rank > 0)
        sbi_evaluate(w, sbi_step_of(SBI_PRODUCT, 0), p->n, y, x, sbi_read(w, &factors, buffer),
                     NULL);
    else
        sbi_evaluate(w, sbi_scaling(1), p->n, y, x, NULL, NULL);
    if (addends.rank > 0)
        sbi_evaluate(w, sbi_step_of(SBI_SUM, 0), p->n, y, y, sbi_read(w, &addends, buffer), NULL);
}

static void normalise(const plan *p, const void *x, void *y, double statistics[2])
{
    const sbi_arithmetic *w = &p->w;
    if (w->type == SB_F32 && p->n > 0) {
        float mean = 0, rstd = 0;
        const sbi_norm_parameters parameters = {!p->a->uncentred, (float)p->a->eps, NULL, NULL};
        sbi_norm_f32[w->variant](&parameters, p->n, x, y, &mean, &rstd);
        statistics[0] = mean;
        statistics[1] = rstd;
        return;
    }
    statistics[0] = p->a->uncentred ? 0 : sbi_total(w, SB_MEAN, SB_F64, p->n, x, NULL);
    sbi_evaluate(w, (sbi_step){SBI_AFFINE, statistics[0], 1, -0.0}, p->n, y, x, NULL, NULL);
    double spread = sbi_total(w, SB_SUM_SQUARES, SB_F64, p->n, y, NULL) / (double)p->n + p->a->eps;
    sbi_rsqrt_f64[w->variant](1, &spread, NULL, &statistics[1]);
    sbi_evaluate(w, sbi_scaling(statistics[1]), p->n, y, y, NULL, NULL);
}

static void forward_groups(void *context, const sbi_call *worker, size_t first, size_t count)
{
    const plan *p = context;
    for (size_t index = first; index < first + count; index++) {
        sb_tensor x = group_of(p, p->a->x, index), y = group_of(p, p->a->y, index);
        sb_tensor mean = over_batch(p->a->mean, index % p->groups),
                  rstd = over_batch(p->a->rstd, index % p->groups);
        double statistics[2];
        char *line = sbi_place_for(&p->w, &y, worker->scratch);
        normalise(p, sbi_read(&p->w, &x, worker->scratch), line, statistics);
        scale_channels(p, index, &p->a->shift, line, line, worker->scratch + p->line_bytes);
        sbi_write(&p->w, &y, line);
        sbi_set(&p->w, &mean, index / p->groups, statistics[0]);
        sbi_set(&p->w, &rstd, index / p->groups, statistics[1]);
    }
}

/* From x to u, for one sample. */
static sbi_step unit_step(const plan *p, size_t sample, size_t group)
{
    sb_tensor mean = over_batch(p->a->mean, group), rstd = over_batch(p->a->rstd, group);
    return (sbi_step){SBI_AFFINE, p->a->uncentred ? 0 : sbi_get(&p->w, &mean, sample, 0),
                      sbi_get(&p->w, &rstd, sample, 0), -0.0};
}

static void backward_groups(void *context, const sbi_call *worker, size_t first, size_t count)
{
    const plan *p = context;
    const sbi_arithmetic *w = &p->w;
    char *u = worker->scratch, *g = u + p->line_bytes, *spare = g + p->line_bytes;
    for (size_t index = first; index < first + count; index++) {
        sb_tensor x = group_of(p, p->a->x, index), dy = group_of(p, p->a->dy, index),
                  dx = group_of(p, p->a->dx, index);
        sbi_step unit = unit_step(p, index / p->groups, index % p->groups);
        sbi_evaluate(w, unit, p->n, u, sbi_read(w, &x, u), NULL, NULL);
        scale_channels(p, index, &(sb_tensor){0}, g, sbi_read(w, &dy, g), spare);
        sbi_step step = {SBI_NORM_BACKWARD,
                         sbi_total(w, SB_DOT, w->type, p->n, g, u) / sbi_narrowed(w, -(double)p->n),
                         p->a->uncentred ? 0 : sbi_total(w, SB_MEAN, w->type, p->n, g, NULL),
                         unit.q};
        char *line = sbi_place_for(w, &dx, spare);
        sbi_evaluate(w, step, p->n, line, u, g, NULL);
        sbi_write(w, &dx, line);
    }
}

/* Turns a channel's line of x into u. */
static void unit_line(const plan *p, size_t group, char *x, char *buffers)
{
    const sbi_arithmetic *w = &p->w;
    size_t batch = p->a->x.shape[0];
    if (p->places != 1) {
        for (size_t i = 0; i < batch; i++, x += p->places * w->size)
            sbi_evaluate(w, unit_step(p, i, group), p->places, x, x, NULL, NULL);
        return;
    }
    sb_tensor mean = over_batch(p->a->mean, group), rstd = over_batch(p->a->rstd, group);
    const void *factors = sbi_read(w, &rstd, buffers);
    if (p->a->uncentred)
        sbi_evaluate(w, sbi_step_of(SBI_PRODUCT, 0), batch, x, x, factors, NULL);
    else
        sbi_evaluate(w, sbi_step_of(SBI_CENTRED, 0), batch, x, x,
                     sbi_read(w, &mean, buffers + batch * w->size), factors);
}

static void backward_channels(void *context, const sbi_call *worker, size_t first, size_t count)
{
    const plan *p = context;
    const sb_group_norm_args *a = p->a;
    const sbi_arithmetic *w = &p->w;
    size_t pitch = p->lines.pitch * w->size, n = p->lines.length;
    char *x = worker->scratch, *dy = x + p->lines.width * pitch,
         *spare = dy + p->lines.width * pitch;
    for (size_t channel = first; channel < first + count; channel += p->lines.width) {
        size_t width = sbi_least(first + count - channel, p->lines.width);
        sbi_move_channels(w, p->lines, true, &a->dy, channel, width, dy);
        if (a->dscale.rank > 0)
            sbi_move_channels(w, p->lines, true, &a->x, channel, width, x);
        for (size_t i = 0; i < width && a->dscale.rank > 0; i++) {
            unit_line(p, (channel + i) / p->channels, x + i * pitch, spare);
            sbi_set(w, &a->dscale, channel + i,
                    sbi_total(w, SB_DOT, a->dscale.type, n, dy + i * pitch, x + i * pitch));
        }
        for (size_t i = 0; i < width && a->dshift.rank > 0; i++)
            sbi_set(w, &a->dshift, channel + i,
                    sbi_total(w, SB_SUM, a->dshift.type, n, dy + i * pitch, NULL));
    }
}

static sb_status check(const char *function, const sb_group_norm_args *a, size_t groups,
                       bool backward)
{
    if (a->x.rank < 2 || a->x.shape[1] % groups != 0)
        return sbi_refuse(function, "x needs a batch, and channels that the groups divide");
    if (!(a->eps >= 0))
        return sbi_refuse(function, "eps is negative or NaN");
    const sb_tensor vector = sbi_vector_of(NULL, SB_F32, a->x.shape[1]);
    const sb_tensor each = sb_tensor_of(NULL, SB_F32, 2, (size_t[]){a->x.shape[0], groups});
    const sbi_operand x = {"x", SBI_INPUT, false, &a->x, NULL},
                      scale = {"scale", SBI_INPUT, true, &a->scale, &vector};
    const sbi_operand forwards[] = {x,
                                    scale,
                                    {"shift", SBI_INPUT, true, &a->shift, &vector},
                                    {"mean", SBI_OUTPUT, true, &a->mean, &each},
                                    {"rstd", SBI_OUTPUT, true, &a->rstd, &each},
                                    {"y", SBI_OUTPUT, false, &a->y, &a->x}};
    const sbi_operand backwards[] = {x,
                                     scale,
                                     {"mean", SBI_INPUT, a->uncentred, &a->mean, &each},
                                     {"rstd", SBI_INPUT, false, &a->rstd, &each},
                                     {"dy", SBI_INPUT, false, &a->dy, &a->x},
                                     {"dscale", SBI_OUTPUT, true, &a->dscale, &vector},
                                     {"dshift", SBI_OUTPUT, true, &a->dshift, &vector},
                                     {"dx", SBI_OUTPUT, true, &a->dx, &a->x}};
    return backward ? sbi_check_tensors(function, SBI_COUNT(backwards), backwards)
                    : sbi_check_tensors(function, SBI_COUNT(forwards), forwards);
}

static sb_status run(sbi_call *call, const void *arguments, bool backward)
{
    SBI_READ_ARGUMENTS(sb_group_norm_args, dshift);
    plan p = {a, .groups = sbi_most(a->groups, 1), .places = 1};
    if (check(call->function, a, p.groups, backward) != SB_OK)
        return SB_ERROR_ARGUMENT;
    p.w = sbi_arithmetic_for(call->variant, a->x.type);
    p.lines = sbi_lines_of_channels(&p.w, &a->x);
    for (int axis = 2; axis < a->x.rank; axis++)
        p.places *= a->x.shape[axis];
    p.channels = a->x.shape[1] / p.groups;
    p.n = p.channels * p.places;

    size_t elements = sbi_count_of(&a->x), count = sbi_times(a->x.shape[0], p.groups),
           of_groups = 0, of_channels = 0;
    (void)sbi_add_part(&p.line_bytes, p.n, p.w.size);
    (void)sbi_add_part(&of_groups, 3, p.line_bytes);
    bool has_parameters = backward && (a->dscale.rank > 0 || a->dshift.rank > 0);
    (void)sbi_add_part(&of_channels, has_parameters ? p.lines.width + 1 : 0,
                       2 * p.lines.pitch * p.w.size);
    sbi_small_scratch small;
    if (!sbi_prepare_lines(call, &small, elements, sbi_most(of_groups, of_channels)))
        return SB_ERROR_MEMORY;
    if (!backward || a->dx.rank > 0)
        sbi_share(call, count, sbi_piece_size(call, elements, count, 1),
                  backward ? backward_groups : forward_groups, &p);
    if (has_parameters)
        sbi_share(call, a->x.shape[1], sbi_piece_size(call, elements, a->x.shape[1], p.lines.width),
                  backward_channels, &p);
    return SB_OK;
}

static sb_status forward(sbi_call *call, void *arguments)
{
    return run(call, arguments, false);
}

static sb_status backward(sbi_call *call, void *arguments)
{
    return run(call, arguments, true);
}

sb_status sb_group_norm(const sb_group_norm_args *args)
{
    return sbi_run(__func__, forward, (void *)args);
}

sb_status sb_group_norm_backward(const sb_group_norm_args *args)
{
    return sbi_run(__func__, backward, (void *)args);
}
