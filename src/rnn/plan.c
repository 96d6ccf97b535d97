/* How a pass is split among tasks, and where its scratch lies. */
#include "src/rnn/plan.h"

#include <stdlib.h>
#include <string.h>

#include "src/linalg/internal.h"
#include "src/rnn/loops.h"

enum {
    BLOCK_ROWS = 96,
    LEAST_GROUP = 4, /* fewer rows leave a product waiting for its weights */
    GRAIN = 1 << 20  /* multiply-adds in a layer */
};

static size_t widest_input(const sbi_rnn_plan *plan)
{
    return sbi_most(plan->network->input_size, plan->network->layers > 1 ? plan->width : 0);
}

static void split(sbi_call *call, sbi_rnn_plan *plan)
{
    size_t hidden = plan->network->hidden_size;
    size_t batch = plan->pass->batch;
    sbi_choose_threads(
        call,
        sbi_times(plan->longest * batch, plan->gates * hidden * (widest_input(plan) + hidden)),
        GRAIN);
    plan->groups = sbi_most(1, sbi_least(call->threads / plan->directions, batch / LEAST_GROUP));
    plan->group_size = sbi_pieces(batch, plan->groups);
    plan->block_rows =
        sbi_most(plan->group_size, sbi_least(BLOCK_ROWS, plan->longest * plan->group_size));
    plan->state_stride = sbi_round_up(hidden, SBI_CELL_SLACK);
    plan->packs = plan->longest > 2;
}

/* Returns the size of a thread's scratch. */
static size_t lay_out_scratch(sbi_rnn_plan *plan)
{
    size_t hidden = plan->network->hidden_size;
    size_t outputs = plan->gates * hidden;
    size_t depth = sbi_most(widest_input(plan), hidden);
    const size_t floats[SBI_RNN_PARTS] = {
        [SBI_FROM_X] = plan->block_rows * outputs + SBI_CELL_SLACK,
        [SBI_FROM_H] = plan->group_size * outputs + SBI_CELL_SLACK,
        [SBI_H] = plan->group_size * plan->state_stride + SBI_CELL_SLACK,
        [SBI_C] = plan->group_size * plan->state_stride + SBI_CELL_SLACK,
        [SBI_KEPT] = SB_LSTM_KEPT * hidden + SBI_CELL_SLACK,
        [SBI_INPUTS] = plan->block_rows * widest_input(plan),
        [SBI_PRODUCT] =
            sbi_gemm_scratch_bytes(SB_F32, plan->block_rows, outputs, depth) / sizeof(float),
    };
    size_t bytes = 0;
    for (size_t i = 0; i < SBI_RNN_PARTS; i++)
        plan->offsets[i] = sbi_add_part(&bytes, floats[i], sizeof(float));
    return bytes;
}

static void *take(char *memory, size_t *bytes, size_t count, size_t size)
{
    size_t start = sbi_add_part(bytes, count, size);
    return memory != NULL ? memory + start : NULL;
}

/* Returns the size of the scratch that the threads share. Without memory, that is all it does. */
static size_t lay_out_shared(sbi_rnn_plan *plan, char *memory)
{
    size_t hidden = plan->network->hidden_size;
    size_t batch = plan->pass->batch;
    size_t bytes = 0;
    plan->sequences = take(memory, &bytes, batch, sizeof *plan->sequences);
    plan->mask_rows = take(memory, &bytes, batch, (plan->width + 7) / 8);
    for (size_t i = 0; i < sbi_least(2, plan->network->layers - 1); i++)
        plan->between[i] = take(memory, &bytes, plan->longest * batch, plan->width * sizeof(float));
    for (size_t d = 0; plan->packs && d < plan->directions; d++) {
        for (size_t side = 0; side < SBI_SIDES; side++) {
            size_t depth = side == SBI_SIDE_X ? widest_input(plan) : hidden;
            plan->packed[d][side] =
                take(memory, &bytes,
                     sbi_gemm_packed_bytes(SB_F32, depth, sbi_outputs_of(plan, side)), 1);
        }
    }
    return bytes;
}

static int longest_first(const void *a, const void *b)
{
    size_t first = ((const sbi_sequence *)a)->length, second = ((const sbi_sequence *)b)->length;
    return (first < second) - (first > second);
}

sb_status sbi_plan_rnn(sbi_call *call, sbi_small_scratch *small, sbi_rnn_plan *plan)
{
    const sb_rnn_pass *pass = plan->pass;
    plan->longest = pass->lengths == NULL ? pass->steps : 0;
    for (size_t i = 0; pass->lengths != NULL && i < pass->batch; i++)
        plan->longest = sbi_most(plan->longest, pass->lengths[i]);
    split(call, plan);
    char *shared = sbi_reserve(call, small, plan->directions * sbi_most(2, plan->groups),
                               lay_out_scratch(plan), lay_out_shared(plan, NULL));
    if (shared == NULL)
        return SB_ERROR_MEMORY;
    lay_out_shared(plan, shared);

    /* Stray bits in the slack could send a cell down its slow paths. */
    for (size_t thread = 0; thread < call->threads; thread++)
        memset(call->scratch + thread * call->scratch_bytes, 0, plan->offsets[SBI_INPUTS]);
    for (size_t i = 0; i < pass->batch; i++)
        plan->sequences[i] = (sbi_sequence){sbi_length_of(pass, i), i};
    if (pass->lengths != NULL)
        qsort(plan->sequences, pass->batch, sizeof *plan->sequences, longest_first);
    return SB_OK;
}
