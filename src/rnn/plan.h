/* A checked pass, and the memory that it runs in. */
#ifndef SBI_RNN_PLAN_H
#define SBI_RNN_PLAN_H

#include "samebits/rnn.h"
#include "src/base/compiler.h"

enum { SBI_LSTM_GATES = 4, SBI_GRU_GATES = 3 };

typedef struct {
    size_t length;
    size_t index; /* in the batch */
} sbi_sequence;

/* The rows of a layer's input or output. */
typedef struct {
    float *data;
    size_t step_stride, sequence_stride;
} sbi_steps;

static inline float *sbi_row_at(sbi_steps rows, size_t step, size_t sequence)
{
    return rows.data + step * rows.step_stride + sequence * rows.sequence_stride;
}

/* What one task works in. A row belongs to one sequence at one step. */
typedef struct {
    float *inputs, *from_x; /* block_rows rows */
    float *from_h, *h, *c;  /* group_size rows; those of h and c are state_stride apart */
    float *gates;
    void *gemm;
} sbi_workspace;

/* A task runs one direction of one layer on one group of sequences. Those are sorted from the
 * longest down and dealt to the groups in turn, so the ones still running come first in each. */
typedef struct {
    const sb_rnn *network;
    const sb_rnn_pass *pass;
    size_t variant;
    size_t gates, directions, width;
    size_t longest;
    size_t groups, group_size;
    size_t block_rows; /* of input that go through weight_ih in one product */
    size_t state_stride;
    bool packs;  /* whether the weights are used often enough to be worth packing */
    bool shared; /* whether the work is worth threads */

    void *memory;
    sbi_sequence *sequences;
    float *between[2];  /* [longest][batch][width], the outputs of alternate layers */
    uint8_t *mask_rows; /* one for each sequence */
    void *packed[2][2]; /* by direction: weight_ih and weight_hh */
    sbi_workspace *workspaces;
} sbi_rnn_plan;

/* For a checked pass over at least one sequence. On success, free(plan->memory) ends it. */
SBI_EXTERN bool sbi_plan_rnn(const sb_rnn *network, const sb_rnn_pass *pass, size_t gates,
                             sbi_rnn_plan *plan);

/* Runs task(context, i) for i < tasks, on threads if the plan says so. */
SBI_EXTERN void sbi_rnn_tasks(const sbi_rnn_plan *plan, size_t tasks,
                              void (*task)(void *context, size_t index), void *context);

/* Runs a layer's directions, and writes its part of hn and cn. The output's data may be null. */
SBI_EXTERN void sbi_run_layer(const sbi_rnn_plan *plan, size_t index, sbi_steps input,
                              sbi_steps output);

static inline size_t sbi_length_of(const sb_rnn_pass *pass, size_t sequence)
{
    return pass->lengths != NULL ? pass->lengths[sequence] : pass->steps;
}

/* a * b, or SIZE_MAX if that overflows. */
static inline size_t sbi_times(size_t a, size_t b)
{
    size_t product;
    return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}

#endif
