/* A checked pass, and the memory that it runs in. */
#ifndef SBI_RNN_PLAN_H
#define SBI_RNN_PLAN_H

#include "samebits/rnn.h"
#include "src/frame/view.h"
#include "src/frame/work.h"

enum { SBI_LSTM_GATES = 4, SBI_GRU_GATES = 3 };

typedef struct {
    size_t length;
    size_t index; /* in the batch */
} sbi_sequence;

/* In a layer's input or output, a plane is a step and a row is a sequence. */
static inline float *sbi_row_at(sbi_view x, size_t step, size_t sequence)
{
    return (float *)sbi_at(sbi_matrix_of(x, 0, step), sequence, 0);
}

/* The parts of a thread's scratch. A row belongs to one sequence at one step. There are block_rows
 * rows of inputs and of their products, and group_size of the others; those of h and c are
 * state_stride apart. The cells touch the parts up to `kept`. A GRU that resets before its product
 * has r * h in place of c. */
enum { SBI_FROM_X, SBI_FROM_H, SBI_H, SBI_C, SBI_KEPT, SBI_INPUTS, SBI_PRODUCT, SBI_RNN_PARTS };

/* A step's products. The last is n's rows of weight_hh, where a GRU resets before them. */
enum { SBI_SIDE_X, SBI_SIDE_H, SBI_SIDE_RESET, SBI_SIDES };

/* A task runs one direction of one layer on one group of sequences. Those are sorted from the
 * longest down and dealt to the groups in turn, so the ones still running come first in each. */
typedef struct {
    const sb_rnn *network;
    const sb_rnn_pass *pass;
    size_t gates, directions, width;
    bool resets_before;
    size_t longest;
    size_t groups, group_size;
    size_t block_rows; /* of input that go through weight_ih in one product */
    size_t state_stride;
    bool packs; /* whether the weights are used often enough to be worth packing */

    sbi_sequence *sequences;
    float *between[2];          /* [longest][batch][width], the outputs of alternate layers */
    uint8_t *mask_rows;         /* one for each sequence */
    void *packed[2][SBI_SIDES]; /* by direction */
    size_t offsets[SBI_RNN_PARTS];
} sbi_rnn_plan;

/* Completes a plan that has its network, gates and a checked pass of at least one sequence. */
SBI_EXTERN sb_status sbi_plan_rnn(sbi_call *call, sbi_small_scratch *small, sbi_rnn_plan *plan);

/* Runs a layer's directions, and writes its part of hn and cn. The output may be absent. */
SBI_EXTERN void sbi_run_layer(const sbi_call *call, const sbi_rnn_plan *plan, size_t index,
                              sbi_view input, sbi_view output);

/* How many rows of its weight a product takes. */
static inline size_t sbi_outputs_of(const sbi_rnn_plan *plan, size_t side)
{
    size_t late = plan->resets_before && side != SBI_SIDE_X;
    return (side == SBI_SIDE_RESET ? late : plan->gates - late) * plan->network->hidden_size;
}

static inline size_t sbi_length_of(const sb_rnn_pass *pass, size_t sequence)
{
    return pass->lengths != NULL ? pass->lengths[sequence] : pass->steps;
}

#endif
