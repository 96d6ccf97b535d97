/* Batch norm, on each channel as one dense line. */
#include <math.h>

#include "src/layers/tensor.h"

typedef struct {
    const sb_batch_norm_args *a;
    sbi_arithmetic w;
    sbi_channel_lines lines;
    bool backward;
} plan;

static void update(const plan *p, const sb_tensor *running, size_t channel, double value)
{
    double momentum = p->a->momentum, old = sbi_get(&p->w, running, channel, 0);
    sbi_set(&p->w, running, channel, value * momentum + old * (1 - momentum));
}

static double rstd_of(const plan *p, double variance)
{
    return 1 / sqrt(variance + p->a->eps);
}

/* Training reads the line, and needs room for it in f64, where sums are quicker to round to f64. */
static sbi_step normalisation(const plan *p, size_t channel, const void *line, void *room)
{
    const sb_batch_norm_args *a = p->a;
    const sbi_arithmetic *w = &p->w, wide = sbi_arithmetic_for(w->variant, SB_F64);
    size_t n = p->lines.length;
    sb_tensor x = sbi_vector_of(line, w->type, n);
    const void *values = a->training ? sbi_read(&wide, &x, room) : NULL;
    double mean = a->training ? sbi_total(&wide, SB_MEAN, SB_F64, n, values, NULL)
                              : sbi_get(w, &a->running_mean, channel, 0);
    double variance = a->training ? sbi_total(&wide, SB_VARIANCE, SB_F64, n, values, NULL)
                                  : sbi_get(w, &a->running_variance, channel, 0);
    double rstd = rstd_of(p, variance);
    if (a->training) {
        update(p, &a->running_mean, channel, mean);
        update(p, &a->running_variance, channel, variance * (double)n / ((double)n - 1));
        sbi_set(w, &a->mean, channel, mean);
        sbi_set(w, &a->rstd, channel, rstd);
    }
    return (sbi_step){SBI_AFFINE, mean, rstd * sbi_get(w, &a->scale, channel, 1),
                      sbi_get(w, &a->shift, channel, -0.0)};
}

/* Centres x, and gives the step from dy and that to dx. */
static sbi_step backward_line(const plan *p, size_t channel, void *x, const void *dy)
{
    const sb_batch_norm_args *a = p->a;
    const sbi_arithmetic *w = &p->w;
    size_t n = p->lines.length;
    double mean = sbi_get(w, a->training ? &a->mean : &a->running_mean, channel, 0);
    double rstd = a->training ? sbi_get(w, &a->rstd, channel, 0)
                              : rstd_of(p, sbi_get(w, &a->running_variance, channel, 0));
    double factor = rstd * sbi_get(w, &a->scale, channel, 1);
    sbi_evaluate(w, (sbi_step){SBI_AFFINE, mean, 1, -0.0}, n, x, x, NULL, NULL);
    double dshift = sbi_total(w, SB_SUM, w->type, n, dy, NULL);
    double dscale = sbi_total(w, SB_DOT, w->type, n, dy, x) * rstd;
    sbi_set(w, &a->dscale, channel, dscale);
    sbi_set(w, &a->dshift, channel, dshift);
    sbi_step step = {SBI_NORM_BACKWARD, dscale * rstd / -(double)n,
                     dshift / sbi_narrowed(w, (double)n), factor};
    return a->training ? step : sbi_scaling(factor);
}

/* One channel of one sample. */
static sb_tensor run_of(const sb_tensor *x, size_t channel)
{
    return sbi_part_of(sbi_part_of(*x, 1, channel, 1), 0, 0, 1);
}

static bool has_plain_runs(const plan *p, const sb_tensor *x)
{
    sb_tensor run = run_of(x, 0);
    return x->rank > 0 && sbi_count_of(&run) >= p->w.lanes && sbi_is_plain(&p->w, &run);
}

/* Writes a channel of y run by run, from inputs whose samples lie this many bytes apart. */
static void write_runs(const plan *p, sbi_step step, const sb_tensor *y, size_t channel,
                       const char *a, const char *b, ptrdiff_t apart)
{
    sb_tensor run = run_of(y, channel);
    for (ptrdiff_t i = 0; i < (ptrdiff_t)y->shape[0]; i++)
        sbi_evaluate(&p->w, step, sbi_count_of(&run), sbi_element_of(&run, 0, (size_t)i),
                     a + i * apart, b + i * apart, NULL);
}

static void run_channels(void *context, const sbi_call *worker, size_t first, size_t count)
{
    const plan *p = context;
    const sb_batch_norm_args *a = p->a;
    const sb_tensor *y = p->backward ? &a->dx : &a->y;
    size_t pitch = p->lines.pitch * p->w.size, n = p->lines.length;
    char *lines = worker->scratch, *spare = lines + p->lines.width * pitch;
    bool direct = has_plain_runs(p, y);
    if (direct && !p->backward && !a->training && has_plain_runs(p, &a->x)) {
        for (size_t channel = first; channel < first + count; channel++) {
            const char *x = sbi_element_of(&a->x, 1, channel);
            write_runs(p, normalisation(p, channel, NULL, NULL), y, channel, x, x,
                       a->x.strides[0] * (ptrdiff_t)p->w.size);
        }
        return;
    }
    for (size_t channel = first; channel < first + count; channel += p->lines.width) {
        size_t width = sbi_least(first + count - channel, p->lines.width);
        sbi_move_channels(&p->w, p->lines, true, &a->x, channel, width, lines);
        if (p->backward)
            sbi_move_channels(&p->w, p->lines, true, &a->dy, channel, width, spare);
        for (size_t i = 0; i < width; i++) {
            char *x = lines + i * pitch, *dy = p->backward ? spare + i * pitch : x;
            sbi_step step = p->backward ? backward_line(p, channel + i, x, dy)
                                        : normalisation(p, channel + i, x, spare);
            if (direct)
                write_runs(p, step, y, channel + i, a->training ? x : dy, dy,
                           (ptrdiff_t)(n / sbi_most(y->shape[0], 1) * p->w.size));
            else if (y->rank > 0)
                sbi_evaluate(&p->w, step, n, x, a->training ? x : dy, dy, NULL);
        }
        if (!direct && y->rank > 0)
            sbi_move_channels(&p->w, p->lines, false, y, channel, width, lines);
    }
}

static sb_status check(const char *function, const sb_batch_norm_args *a, bool backward)
{
    if (a->x.rank < 2)
        return sbi_refuse(function, "x needs a batch and channels");
    const sb_tensor vector = sbi_vector_of(NULL, SB_F32, a->x.shape[1]);
    sbi_role role = a->training && !backward ? SBI_OUTPUT : SBI_INPUT;
    sbi_operand operands[SBI_MAX_ARRAYS] = {{"x", SBI_INPUT, false, &a->x, NULL},
                                            {"scale", SBI_INPUT, true, &a->scale, &vector}};
    size_t count = 2;
    operands[count++] = backward ? (sbi_operand){"dy", SBI_INPUT, false, &a->dy, &a->x}
                                 : (sbi_operand){"shift", SBI_INPUT, true, &a->shift, &vector};
    if (!a->training || !backward) {
        operands[count++] =
            (sbi_operand){"running_mean", role, a->training, &a->running_mean, &vector};
        operands[count++] =
            (sbi_operand){"running_variance", role, a->training, &a->running_variance, &vector};
    }
    if (a->training) {
        operands[count++] = (sbi_operand){"mean", role, !backward, &a->mean, &vector};
        operands[count++] = (sbi_operand){"rstd", role, !backward, &a->rstd, &vector};
    }
    if (backward) {
        operands[count++] = (sbi_operand){"dscale", SBI_OUTPUT, true, &a->dscale, &vector};
        operands[count++] = (sbi_operand){"dshift", SBI_OUTPUT, true, &a->dshift, &vector};
    }
    operands[count++] = (sbi_operand){backward ? "dx" : "y", SBI_OUTPUT, backward,
                                      backward ? &a->dx : &a->y, &a->x};
    return sbi_check_tensors(function, count, operands);
}

static sb_status run(sbi_call *call, const void *arguments, bool backward)
{
    SBI_READ_ARGUMENTS(sb_batch_norm_args, dshift);
    if (check(call->function, a, backward) != SB_OK)
        return SB_ERROR_ARGUMENT;
    plan p = {a, sbi_arithmetic_for(call->variant, a->x.type), .backward = backward};
    p.lines = sbi_lines_of_channels(&p.w, &a->x);
    size_t bytes = 0;
    (void)sbi_add_part(&bytes, p.lines.pitch,
                       ((1 + (size_t)backward) * p.lines.width + 2) * p.w.size);
    return sbi_share_lines(call, a->x.shape[1], p.lines.width, sbi_count_of(&a->x), bytes,
                           run_channels, &p);
}

static sb_status forward(sbi_call *call, void *arguments)
{
    return run(call, arguments, false);
}

static sb_status backward(sbi_call *call, void *arguments)
{
    return run(call, arguments, true);
}

sb_status sb_batch_norm(const sb_batch_norm_args *args)
{
    return sbi_run(__func__, forward, (void *)args);
}

sb_status sb_batch_norm_backward(const sb_batch_norm_args *args)
{
    return sbi_run(__func__, backward, (void *)args);
}
