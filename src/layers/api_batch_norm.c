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

/* x is null unless it is training. */
static sbi_step normalisation(const plan *p, size_t channel, const void *x)
{
    const sb_batch_norm_args *a = p->a;
    const sbi_arithmetic *w = &p->w;
    size_t n = p->lines.length;
    double mean =
        x ? sbi_total(w, SB_MEAN, SB_F64, n, x, NULL) : sbi_get(w, &a->running_mean, channel, 0);
    double variance = x ? sbi_total(w, SB_VARIANCE, SB_F64, n, x, NULL)
                        : sbi_get(w, &a->running_variance, channel, 0);
    double rstd = rstd_of(p, variance);
    if (x != NULL) {
        update(p, &a->running_mean, channel, mean);
        update(p, &a->running_variance, channel, variance * (double)n / ((double)n - 1));
        sbi_set(w, &a->mean, channel, mean);
        sbi_set(w, &a->rstd, channel, rstd);
    }
    return (sbi_step){SBI_AFFINE, mean, rstd * sbi_get(w, &a->scale, channel, 1),
                      sbi_get(w, &a->shift, channel, -0.0)};
}

/* Leaves dx in x. */
static void backward_line(const plan *p, size_t channel, void *x, const void *dy)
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
    if (a->dx.rank > 0)
        sbi_evaluate(w, a->training ? step : sbi_scaling(factor), n, x, a->training ? x : dy, dy,
                     NULL);
}

/* Out of training, a sample's channel that is one plain run needs no line. */
static bool normalise_in_place(const plan *p, size_t channel)
{
    sb_tensor x = sbi_part_of(sbi_part_of(p->a->x, 1, channel, 1), 0, 0, 1);
    sb_tensor y = sbi_part_of(sbi_part_of(p->a->y, 1, channel, 1), 0, 0, 1);
    if (!sbi_is_plain(&p->w, &x) || !sbi_is_plain(&p->w, &y))
        return false;
    sbi_step step = normalisation(p, channel, NULL);
    for (size_t i = 0; i < p->a->x.shape[0]; i++)
        sbi_evaluate(&p->w, step, sbi_count_of(&x), sbi_element_of(&y, 0, i),
                     sbi_element_of(&x, 0, i), NULL, NULL);
    return true;
}

static void run_channels(void *context, const sbi_call *worker, size_t first, size_t count)
{
    const plan *p = context;
    const sb_batch_norm_args *a = p->a;
    size_t pitch = p->lines.pitch * p->w.size;
    char *x = worker->scratch, *dy = x + p->lines.width * pitch;
    for (size_t channel = first; channel < first + count; channel += p->lines.width) {
        if (p->lines.width == 1 && !p->backward && !a->training && normalise_in_place(p, channel))
            continue;
        size_t width = sbi_least(first + count - channel, p->lines.width);
        sbi_move_channels(&p->w, p->lines, true, &a->x, channel, width, x);
        if (p->backward)
            sbi_move_channels(&p->w, p->lines, true, &a->dy, channel, width, dy);
        for (size_t i = 0; i < width; i++) {
            char *line = x + i * pitch;
            if (p->backward)
                backward_line(p, channel + i, line, dy + i * pitch);
            else
                sbi_evaluate(&p->w, normalisation(p, channel + i, a->training ? line : NULL),
                             p->lines.length, line, line, NULL, NULL);
        }
        if (!p->backward || a->dx.rank > 0)
            sbi_move_channels(&p->w, p->lines, false, p->backward ? &a->dx : &a->y, channel, width,
                              x);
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
    (void)sbi_add_part(&bytes, p.lines.width * p.lines.pitch, (1 + (size_t)backward) * p.w.size);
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
