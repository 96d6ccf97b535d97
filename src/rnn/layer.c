/* One layer. The inputs of several steps go through weight_ih at once; then each step sends the
 * states of the sequences still running through weight_hh, and the cell. The second direction
 * counts its steps from each sequence's own end, so there too the short ones finish first. */
#include <string.h>

#include "src/linalg/internal.h"
#include "src/rnn/loops.h"
#include "src/rnn/plan.h"

SBI_VARIANT_TABLE(const sbi_pass_loops, sbi_pass_f32);

typedef struct {
    const sbi_rnn_plan *plan;
    size_t index;
    size_t inputs;                  /* the length of a row of x */
    sbi_view weights[2][SBI_SIDES]; /* by direction; transposed */
    sbi_view input, output;
} layer;

typedef struct {
    const layer *layer;
    const sbi_rnn_plan *plan;
    size_t direction, group, members;
    const sbi_call *worker;
} task;

static float *part(const task *t, size_t which)
{
    return (float *)(t->worker->scratch + t->plan->offsets[which]);
}

static const sb_rnn_weights *weights_of(const layer *l, size_t direction)
{
    return &l->plan->network->weights[l->index * l->plan->directions + direction];
}

static size_t depth_of(const layer *l, size_t side)
{
    return side == SBI_SIDE_X ? l->inputs : l->plan->network->hidden_size;
}

static size_t first_output_of(const layer *l, size_t side)
{
    return side == SBI_SIDE_RESET ? sbi_outputs_of(l->plan, SBI_SIDE_H) : 0;
}

static void prepare_weight(void *context, const sbi_call *worker, size_t index, size_t one)
{
    (void)one;
    layer *l = context;
    const sbi_rnn_plan *plan = l->plan;
    size_t direction = index % plan->directions, side = index / plan->directions;
    const sb_rnn_weights *given = weights_of(l, direction);
    sbi_view weight = sbi_transposed(sbi_rows_f32(
        side == SBI_SIDE_X ? given->weight_ih : given->weight_hh, (ptrdiff_t)depth_of(l, side)));
    weight = sbi_from(weight, 0, first_output_of(l, side));
    if (plan->packs)
        weight = sbi_gemm_pack(worker->variant, depth_of(l, side), sbi_outputs_of(plan, side),
                               weight, plan->packed[direction][side]);
    l->weights[direction][side] = weight;
}

static void project(const task *t, size_t side, size_t rows, const float *from, size_t stride,
                    float *to)
{
    const sb_rnn_weights *given = weights_of(t->layer, t->direction);
    const float *bias = side == SBI_SIDE_X ? given->bias_ih : given->bias_hh;
    size_t outputs = t->plan->gates * t->plan->network->hidden_size;
    size_t first = first_output_of(t->layer, side);
    const sbi_product product = {.m = rows,
                                 .n = sbi_outputs_of(t->plan, side),
                                 .k = depth_of(t->layer, side),
                                 .alpha = 1,
                                 .beta = bias != NULL,
                                 .a = sbi_rows_f32(from, (ptrdiff_t)stride),
                                 .b = t->layer->weights[t->direction][side],
                                 .c = sbi_from(sbi_rows_f32(bias, 0), 0, first),
                                 .y = sbi_rows_f32(to + first, (ptrdiff_t)outputs)};
    sbi_gemm(t->worker->variant, &product, part(t, SBI_PRODUCT));
}

static sbi_sequence member(const task *t, size_t i)
{
    return t->plan->sequences[t->group + i * t->plan->groups];
}

static size_t running_at(const task *t, size_t step)
{
    size_t count = 0;
    while (count < t->members && member(t, count).length > step)
        count++;
    return count;
}

static float *row_of(const task *t, sbi_view rows, size_t step, size_t i)
{
    sbi_sequence sequence = member(t, i);
    return sbi_row_at(rows, t->direction == 0 ? step : sequence.length - 1 - step, sequence.index);
}

/* Projects the inputs of as many steps as fit a block, and returns the step after them. */
static size_t project_inputs(const task *t, size_t step)
{
    size_t depth = t->layer->inputs;
    size_t rows = 0;
    for (;; step++) {
        size_t running = running_at(t, step);
        if (running == 0 || rows + running > t->plan->block_rows)
            break;
        for (size_t i = 0; i < running; i++, rows++)
            memcpy(part(t, SBI_INPUTS) + rows * depth, row_of(t, t->layer->input, step, i),
                   depth * sizeof(float));
    }
    project(t, SBI_SIDE_X, rows, part(t, SBI_INPUTS), depth, part(t, SBI_FROM_X));
    return step;
}

/* Returns the projected input of the next step. */
static const float *advance(const task *t, size_t step, const float *from_x)
{
    const sbi_rnn_plan *plan = t->plan;
    const sbi_pass_loops *cells = sbi_pass_f32[t->worker->variant];
    size_t hidden = plan->network->hidden_size;
    size_t outputs = plan->gates * hidden;
    size_t running = running_at(t, step);

    project(t, SBI_SIDE_H, running, part(t, SBI_H), plan->state_stride, part(t, SBI_FROM_H));
    if (plan->resets_before) {
        for (size_t i = 0; i < running; i++)
            cells->reset(hidden, from_x + i * outputs, part(t, SBI_FROM_H) + i * outputs,
                         part(t, SBI_H) + i * plan->state_stride,
                         part(t, SBI_C) + i * plan->state_stride);
        project(t, SBI_SIDE_RESET, running, part(t, SBI_C), plan->state_stride,
                part(t, SBI_FROM_H));
    }
    for (size_t i = 0; i < running; i++) {
        const float *from_h = part(t, SBI_FROM_H) + i * outputs;
        float *h = part(t, SBI_H) + i * plan->state_stride;
        if (plan->resets_before)
            cells->after_reset(hidden, from_x + i * outputs, from_h, h);
        else if (plan->gates == SBI_GRU_GATES)
            cells->gru(hidden, from_x + i * outputs, from_h, part(t, SBI_KEPT), h);
        else
            cells->lstm(hidden, from_x + i * outputs, from_h, part(t, SBI_KEPT), h,
                        part(t, SBI_C) + i * plan->state_stride);
        if (t->layer->output.data != NULL)
            memcpy(row_of(t, t->layer->output, step, i) + t->direction * hidden, h,
                   hidden * sizeof *h);
    }
    return from_x + running * outputs;
}

/* Where a member's state lies in h0 and its like. */
static size_t state_offset(const task *t, size_t i)
{
    size_t slab = t->layer->index * t->plan->directions + t->direction;
    return (slab * t->plan->pass->batch + member(t, i).index) * t->plan->network->hidden_size;
}

static void load_state(const task *t, const float *given, float *state)
{
    size_t stride = t->plan->state_stride;
    memset(state, 0, t->members * stride * sizeof *state);
    for (size_t i = 0; given != NULL && i < t->members; i++)
        memcpy(state + i * stride, given + state_offset(t, i),
               t->plan->network->hidden_size * sizeof *state);
}

static void store_state(const task *t, const float *state, float *wanted)
{
    for (size_t i = 0; wanted != NULL && i < t->members; i++)
        memcpy(wanted + state_offset(t, i), state + i * t->plan->state_stride,
               t->plan->network->hidden_size * sizeof *state);
}

static void run_task(void *context, const sbi_call *worker, size_t index, size_t one)
{
    (void)one;
    const layer *l = context;
    const sbi_rnn_plan *plan = l->plan;
    const sb_rnn_pass *pass = plan->pass;
    size_t group = index / plan->directions;
    size_t members = sbi_pieces(pass->batch - group, plan->groups);
    const task t = {l, plan, index % plan->directions, group, members, worker};
    bool has_memory = plan->gates == SBI_LSTM_GATES;

    load_state(&t, pass->h0, part(&t, SBI_H));
    if (has_memory)
        load_state(&t, pass->c0, part(&t, SBI_C));
    for (size_t step = 0; step < member(&t, 0).length;) {
        const float *from_x = part(&t, SBI_FROM_X);
        for (size_t end = project_inputs(&t, step); step < end; step++)
            from_x = advance(&t, step, from_x);
    }
    store_state(&t, part(&t, SBI_H), pass->hn);
    if (has_memory)
        store_state(&t, part(&t, SBI_C), pass->cn);
}

void sbi_run_layer(const sbi_call *call, const sbi_rnn_plan *plan, size_t index, sbi_view input,
                   sbi_view output)
{
    const sb_rnn *network = plan->network;
    layer l = {.plan = plan,
               .index = index,
               .inputs = index == 0 ? network->input_size : plan->width,
               .input = input,
               .output = output};
    size_t sides = plan->resets_before ? SBI_SIDES : SBI_SIDE_RESET;
    sbi_share(call, sides * plan->directions, 1, prepare_weight, &l);
    sbi_share(call, plan->directions * plan->groups, 1, run_task, &l);
}
