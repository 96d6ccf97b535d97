/* The functions of samebits/rnn.h: their checks, the stack of layers, and dropout between those. */
#include <string.h>

#include "src/frame/check.h"
#include "src/random/internal.h"
#include "src/rnn/plan.h"

/* Scratch grows with these counts too, whichever arrays the caller leaves out. */
static sb_status check_shapes(const char *function, const sbi_rnn_plan *plan)
{
    const sb_rnn *network = plan->network;
    if (network->input_size == 0 || network->hidden_size == 0 || network->layers == 0)
        return sbi_refuse(function, "input_size, hidden_size and layers must be at least 1");
    if (network->gru_reset != SB_RESET_AFTER && network->gru_reset != SB_RESET_BEFORE)
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: %lld is not an sb_gru_reset", function,
                        (long long)network->gru_reset);
    size_t hidden = network->hidden_size;
    size_t rows = sbi_times(sbi_most(plan->pass->steps, 1), sbi_most(plan->pass->batch, 1));
    return sbi_check_count(
        function, sbi_most(sbi_times(sbi_most(rows, hidden), sbi_most(network->input_size, hidden)),
                           sbi_times(sbi_times(network->layers, rows), hidden)));
}

static sb_status check_arrays(const char *function, const sbi_rnn_plan *plan)
{
    const sb_rnn *network = plan->network;
    const sb_rnn_pass *pass = plan->pass;
    if (network->weights == NULL)
        return sbi_refuse(function, "weights is null");
    for (size_t i = 0; i < network->layers * plan->directions; i++) {
        const sb_rnn_weights *w = &network->weights[i];
        if (w->weight_ih == NULL || w->weight_hh == NULL)
            return sbi_fail(SB_ERROR_ARGUMENT, "%s: %s of layer %zu, direction %zu is null",
                            function, w->weight_ih == NULL ? "weight_ih" : "weight_hh",
                            i / plan->directions, i % plan->directions);
    }
    size_t rows = pass->steps * pass->batch, gaps = network->layers - 1;
    size_t states = network->layers * pass->batch * plan->width;
    size_t memories = plan->gates == SBI_LSTM_GATES ? states : 0;
    const sbi_array arrays[] = {
        {"x", SBI_INPUT, sbi_view_of(pass->x, SB_F32, 0, 1), {1, 1, 1, rows * network->input_size}},
        sbi_optional("h0", SBI_REPLACEABLE, pass->h0, sizeof(float), states),
        sbi_optional("c0", SBI_REPLACEABLE, pass->c0, sizeof(float), memories),
        sbi_optional("y", SBI_OUTPUT, pass->y, sizeof(float), rows * plan->width),
        sbi_optional("hn", SBI_OUTPUT, pass->hn, sizeof(float), states),
        sbi_optional("cn", SBI_OUTPUT, pass->cn, sizeof(float), memories),
        sbi_optional("masks", SBI_OUTPUT, pass->masks, 1, gaps * rows * ((plan->width + 7) / 8)),
        sbi_optional("dropped", SBI_OUTPUT, pass->dropped, sizeof(uint64_t), gaps * pass->batch),
    };
    return sbi_check_arrays(function, SBI_COUNT(arrays), arrays);
}

static bool drops(const sb_rnn *network, const sb_rnn_pass *pass)
{
    return pass->training && pass->dropout_rate > 0 && network->layers > 1;
}

static sb_status check_sequences(const char *function, const sbi_rnn_plan *plan)
{
    const sb_rnn_pass *pass = plan->pass;
    for (size_t i = 0; pass->lengths != NULL && i < pass->batch; i++) {
        if (pass->lengths[i] > pass->steps)
            return sbi_fail(SB_ERROR_ARGUMENT, "%s: sequence %zu has length %zu, and steps is %zu",
                            function, i, pass->lengths[i], pass->steps);
    }
    if (!drops(plan->network, pass) || pass->batch == 0)
        return SB_OK;
    if (pass->ids == NULL)
        return sbi_refuse(function, "dropout needs ids, one for each sequence");

    uint64_t last_step = UINT64_MAX / plan->width;
    for (size_t i = 0; pass->starts != NULL && i < pass->batch; i++) {
        if (pass->starts[i] > last_step - sbi_length_of(pass, i))
            return sbi_fail(SB_ERROR_ARGUMENT,
                            "%s: the masks of sequence %zu pass the stream's end", function, i);
    }
    return SB_OK;
}

typedef struct {
    const sbi_rnn_plan *plan;
    size_t layer;
    sbi_view rows;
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

static void drop_in_sequence(void *context, const sbi_call *worker, size_t sequence, size_t one)
{
    (void)one;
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
        sbi_drop_row(worker, plan->width, stream, (start + step) * plan->width,
                     active ? pass->dropout_rate : 0, sbi_row_at(out->rows, step, sequence), mask);
        if (pass->dropped != NULL)
            dropped += plan->width - count_kept(bytes, mask);
    }
    if (pass->dropped != NULL)
        pass->dropped[out->layer * pass->batch + sequence] = dropped;
}

static sbi_view steps_of(const sb_rnn_pass *pass, bool batch_first, const float *data,
                         size_t length)
{
    size_t step = batch_first ? length : pass->batch * length;
    size_t sequence = batch_first ? pass->steps * length : length;
    return sbi_stacked(sbi_view_of(data, SB_F32, (ptrdiff_t)sequence, 1), 0, (ptrdiff_t)step);
}

static void run_layers(const sbi_call *call, const sbi_rnn_plan *plan)
{
    const sb_rnn *network = plan->network;
    const sb_rnn_pass *pass = plan->pass;
    sbi_view input = steps_of(pass, pass->batch_first, pass->x, network->input_size);
    for (size_t layer = 0; layer + 1 < network->layers; layer++) {
        layer_output out = {plan, layer,
                            steps_of(pass, false, plan->between[layer % 2], plan->width)};
        sbi_run_layer(call, plan, layer, input, out.rows);
        if (drops(network, pass) || pass->masks != NULL || pass->dropped != NULL)
            sbi_share(call, pass->batch, 1, drop_in_sequence, &out);
        input = out.rows;
    }

    sbi_view y = steps_of(pass, pass->batch_first, pass->y, plan->width);
    sbi_run_layer(call, plan, network->layers - 1, input, y);
    for (size_t i = 0; y.data != NULL && i < pass->batch; i++) {
        for (size_t step = sbi_length_of(pass, i); step < pass->steps; step++)
            memset(sbi_row_at(y, step, i), 0, plan->width * sizeof(float));
    }
}

static sb_status check_and_run(sbi_call *call, void *arguments)
{
    sbi_rnn_plan *plan = arguments;
    const char *function = call->function;
    if (check_shapes(function, plan) != SB_OK || check_arrays(function, plan) != SB_OK ||
        sbi_check_probability(function, "dropout rate", plan->pass->dropout_rate) != SB_OK ||
        check_sequences(function, plan) != SB_OK)
        return SB_ERROR_ARGUMENT;
    if (plan->pass->batch == 0)
        return SB_OK;
    sbi_small_scratch small;
    sb_status status = sbi_plan_rnn(call, &small, plan);
    if (status == SB_OK)
        run_layers(call, plan);
    return status;
}

static sb_status run(const char *function, size_t gates, const sb_rnn *network,
                     const sb_rnn_pass *pass)
{
    sb_rnn network_copy;
    sb_rnn_pass pass_copy;
    network = sbi_read_arguments(function, "network", network, SBI_SIZE_UP_TO(sb_rnn, weights),
                                 sizeof network_copy, &network_copy);
    if (network == NULL)
        return SB_ERROR_ARGUMENT;
    pass = sbi_read_arguments(function, "pass", pass, SBI_SIZE_UP_TO(sb_rnn_pass, dropped),
                              sizeof pass_copy, &pass_copy);
    if (pass == NULL)
        return SB_ERROR_ARGUMENT;
    size_t directions = network->bidirectional ? 2 : 1;
    sbi_rnn_plan plan = {network,
                         pass,
                         gates,
                         directions,
                         .width = directions * network->hidden_size,
                         .resets_before =
                             gates == SBI_GRU_GATES && network->gru_reset == SB_RESET_BEFORE};
    return sbi_run(function, check_and_run, &plan);
}

sb_status sb_lstm_f32(const sb_rnn *network, const sb_rnn_pass *pass)
{
    return run(__func__, SBI_LSTM_GATES, network, pass);
}

sb_status sb_gru_f32(const sb_rnn *network, const sb_rnn_pass *pass)
{
    return run(__func__, SBI_GRU_GATES, network, pass);
}
