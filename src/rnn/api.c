/* The public calls: their checks, the stack of layers, and dropout between those. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "samebits/dropout.h"
#include "src/frame/arguments.h"
#include "src/random/plan.h"
#include "src/rnn/plan.h"

typedef struct {
    const char *function;
    size_t gates;
    const sb_rnn *network;
    const sb_rnn_pass *pass;
} request;

/* Whether this many floats could be an array, with room to spare for padding. */
static bool fits(size_t a, size_t b, size_t c)
{
    return sbi_times(sbi_times(a, b), c) < PTRDIFF_MAX / 1024;
}

static sb_status refuse(const request *r, const char *cause)
{
    return sbi_fail(SB_ERROR_ARGUMENT, "%s: %s", r->function, cause);
}

static sb_status check_shapes(const request *r)
{
    const sb_rnn *network = r->network;
    const sb_rnn_pass *pass = r->pass;
    if (sbi_check_struct(r->function, "network", network, sizeof *network) != SB_OK ||
        sbi_check_struct(r->function, "pass", pass, sizeof *pass) != SB_OK)
        return SB_ERROR_ARGUMENT;
    if (network->input_size == 0 || network->hidden_size == 0 || network->layers == 0)
        return refuse(r, "input_size, hidden_size and layers must be at least 1");

    size_t hidden = network->hidden_size;
    size_t widest = network->input_size > hidden ? network->input_size : hidden;
    size_t rows = sbi_times(pass->steps > 0 ? pass->steps : 1, pass->batch > 0 ? pass->batch : 1);
    if (!fits(1, hidden, widest) || !fits(1, rows, widest) || !fits(network->layers, rows, hidden))
        return refuse(r, "the sizes overflow");
    return SB_OK;
}

static sb_status check_arrays(const request *r)
{
    const sb_rnn *network = r->network;
    size_t directions = network->bidirectional ? 2 : 1;
    if (network->weights == NULL)
        return refuse(r, "weights is null");
    for (size_t i = 0; i < network->layers * directions; i++) {
        const sb_rnn_weights *w = &network->weights[i];
        if (w->weight_ih == NULL || w->weight_hh == NULL)
            return sbi_fail(SB_ERROR_ARGUMENT, "%s: %s of layer %zu, direction %zu is null",
                            r->function, w->weight_ih == NULL ? "weight_ih" : "weight_hh",
                            i / directions, i % directions);
    }
    if (r->pass->x == NULL && r->pass->steps > 0 && r->pass->batch > 0)
        return refuse(r, "x is null");
    return SB_OK;
}

static bool drops(const sb_rnn *network, const sb_rnn_pass *pass)
{
    return pass->training && pass->dropout_rate > 0 && network->layers > 1;
}

static sb_status check_sequences(const request *r)
{
    const sb_rnn_pass *pass = r->pass;
    for (size_t i = 0; pass->lengths != NULL && i < pass->batch; i++) {
        if (pass->lengths[i] > pass->steps)
            return sbi_fail(SB_ERROR_ARGUMENT, "%s: sequence %zu has length %zu, and steps is %zu",
                            r->function, i, pass->lengths[i], pass->steps);
    }
    if (!drops(r->network, pass) || pass->batch == 0)
        return SB_OK;
    if (pass->ids == NULL)
        return refuse(r, "dropout needs ids, one for each sequence");

    uint64_t last_step = UINT64_MAX / r->network->hidden_size / (r->network->bidirectional ? 2 : 1);
    for (size_t i = 0; pass->starts != NULL && i < pass->batch; i++) {
        if (pass->starts[i] > last_step - sbi_length_of(pass, i))
            return sbi_fail(SB_ERROR_ARGUMENT,
                            "%s: the masks of sequence %zu pass the stream's end", r->function, i);
    }
    return SB_OK;
}

typedef struct {
    const sbi_rnn_plan *plan;
    size_t layer;
    sbi_steps rows;
} layer_output;

static size_t count_kept(size_t bytes, const uint8_t *mask)
{
    size_t kept = 0;
    for (size_t i = 0; i < bytes; i += 8) {
        uint64_t word = 0;
        memcpy(&word, mask + i, sbi_least(bytes - i, 8));
        kept += (size_t)__builtin_popcountll(word);
    }
    return kept;
}

static void drop_in_sequence(void *context, size_t sequence)
{
    const layer_output *out = context;
    const sbi_rnn_plan *plan = out->plan;
    const sb_rnn_pass *pass = plan->pass;
    bool active = drops(plan->network, pass);
    sb_stream stream = pass->stream;
    if (active)
        stream = sb_stream_child_at(sb_stream_child_at(stream, pass->ids[sequence]), out->layer);
    uint64_t start = active && pass->starts != NULL ? pass->starts[sequence] : 0;
    size_t bytes = (plan->width + 7) / 8;
    uint64_t dropped = 0;

    for (size_t step = 0; step < pass->steps; step++) {
        uint8_t *mask = plan->mask_rows + sequence * bytes;
        if (pass->masks != NULL)
            mask =
                pass->masks + ((out->layer * pass->steps + step) * pass->batch + sequence) * bytes;
        if (step >= sbi_length_of(pass, sequence)) {
            memset(mask, 0, bytes);
            continue;
        }
        float *row = sbi_row_at(out->rows, step, sequence);
        (void)sb_dropout_f32(plan->width, stream, (start + step) * plan->width, pass->dropout_rate,
                             active, row, row, mask); /* the checks above cover its own */
        if (pass->dropped != NULL)
            dropped += plan->width - count_kept(bytes, mask);
    }
    if (pass->dropped != NULL)
        pass->dropped[out->layer * pass->batch + sequence] = dropped;
}

static sbi_steps callers_rows(const sb_rnn_pass *pass, const float *data, size_t length)
{
    return (sbi_steps){(float *)data, pass->batch_first ? length : pass->batch * length,
                       pass->batch_first ? pass->steps * length : length};
}

static void run_layers(const sbi_rnn_plan *plan)
{
    const sb_rnn *network = plan->network;
    const sb_rnn_pass *pass = plan->pass;
    sbi_steps input = callers_rows(pass, pass->x, network->input_size);
    for (size_t layer = 0; layer + 1 < network->layers; layer++) {
        layer_output out = {
            plan, layer, {plan->between[layer % 2], pass->batch * plan->width, plan->width}};
        sbi_run_layer(plan, layer, input, out.rows);
        if (drops(network, pass) || pass->masks != NULL || pass->dropped != NULL)
            sbi_rnn_tasks(plan, pass->batch, drop_in_sequence, &out);
        input = out.rows;
    }

    sbi_steps y = callers_rows(pass, pass->y, plan->width);
    sbi_run_layer(plan, network->layers - 1, input, y);
    for (size_t i = 0; y.data != NULL && i < pass->batch; i++) {
        for (size_t step = sbi_length_of(pass, i); step < pass->steps; step++)
            memset(sbi_row_at(y, step, i), 0, plan->width * sizeof(float));
    }
}

static sb_status check_and_run(void *context)
{
    const request *r = context;
    sb_status status = check_shapes(r);
    if (status == SB_OK)
        status = check_arrays(r);
    if (status == SB_OK)
        status = sbi_check_probability(r->function, "dropout rate", r->pass->dropout_rate);
    if (status == SB_OK)
        status = check_sequences(r);
    if (status != SB_OK || r->pass->batch == 0)
        return status;

    sbi_rnn_plan plan;
    if (!sbi_plan_rnn(r->network, r->pass, r->gates, &plan))
        return sbi_fail(SB_ERROR_MEMORY, "%s: no memory for scratch", r->function);
    run_layers(&plan);
    free(plan.memory);
    return SB_OK;
}

static sb_status run(request r)
{
    int callers_errno = errno;
    sb_status status = sbi_guarded(check_and_run, &r);
    errno = callers_errno;
    return status;
}

sb_status sb_lstm_f32(const sb_rnn *network, const sb_rnn_pass *pass)
{
    return run((request){__func__, SBI_LSTM_GATES, network, pass});
}

sb_status sb_gru_f32(const sb_rnn *network, const sb_rnn_pass *pass)
{
    return run((request){__func__, SBI_GRU_GATES, network, pass});
}
