/* LSTM and GRU, with PyTorch's gate order and weight layout: forward passes of many layers, and
 * single steps for training.
 *
 * These are recipes, which docs/rnn.md spells out. A sequence has the same bits alone or in any
 * batch and, with one direction, whole or in pieces with carried state; dropout included.
 *
 * Arrays are contiguous and row-major. Below, `directions` is 1 or 2, `width` is
 * directions * hidden_size, and `gates` is 4 for an LSTM (i, f, g, o) and 3 for a GRU (r, z, n).
 * Start each struct from zeros and set its struct_size, so that later releases can add members.
 * Include <samebits.h>, not this file. */
#ifndef SAMEBITS_RNN_H
#define SAMEBITS_RNN_H

#include <stdbool.h>

#include "random.h"

#ifdef __cplusplus
extern "C" {
#endif

/* One direction of one layer. Its `inputs` is input_size in the first layer, and else width. */
typedef struct sb_rnn_weights {
    const float *weight_ih; /* [gates * hidden_size][inputs] */
    const float *weight_hh; /* [gates * hidden_size][hidden_size] */
    const float *bias_ih;   /* [gates * hidden_size], or null for zeros */
    const float *bias_hh;   /* likewise */
} sb_rnn_weights;

/* Where a GRU's reset gate r acts, in the input of n. */
typedef enum sb_gru_reset {
    SB_RESET_AFTER = 0, /* r * (h W' + b): PyTorch's and cuDNN's form */
    SB_RESET_BEFORE = 1 /* (r * h) W' + b: ONNX's default, and Keras's with reset_after=False */
} sb_gru_reset;

/* The network. Its three sizes are at least 1. */
typedef struct sb_rnn {
    size_t struct_size; /* sizeof(sb_rnn) */
    size_t input_size;
    size_t hidden_size;
    size_t layers;
    bool bidirectional;
    const sb_rnn_weights *weights; /* [layers][directions], the forward direction first */
    int64_t gru_reset;             /* an sb_gru_reset, which changes nothing in an LSTM */
} sb_rnn;

/* One pass over a batch of sequences. Only x is required, and ids where dropout applies. */
typedef struct sb_rnn_pass {
    size_t struct_size; /* sizeof(sb_rnn_pass) */
    size_t steps;
    size_t batch;
    bool batch_first; /* swaps the first two axes of x and y, and of nothing else */

    const float *x;        /* [steps][batch][input_size]; not read past a sequence's length */
    const size_t *lengths; /* [batch], each from 0 to steps; null if all are `steps` */
    const float *h0;       /* [layers][directions][batch][hidden_size], or null for zeros */
    const float *c0;       /* likewise; a GRU ignores c0 and cn */

    /* Outputs, each of which may be null. hn may be h0, and cn may be c0; no others may overlap. */
    float *y;  /* [steps][batch][width]; +0 past a sequence's length */
    float *hn; /* the state after each sequence's last step, shaped like h0 */
    float *cn;

    /* In training, the output of each layer but the last goes through sb_dropout(), with the stream
     * child_at(child_at(stream, id), layer) and the offset (start + step) * width. */
    bool training;
    double dropout_rate;
    sb_stream stream;
    const uint64_t *ids;    /* [batch]: what tells one sequence's masks from another's */
    const uint64_t *starts; /* [batch]: the steps fed in earlier pieces; null for zeros */

    /* What dropout did; each may be null. A row of `masks` is a mask as in dropout.h, all kept in
     * inference. Past a sequence's length its bytes are 0, and nothing counts as dropped. */
    uint8_t *masks;    /* [layers - 1][steps][batch][(width + 7) / 8] */
    uint64_t *dropped; /* [layers - 1][batch] */
} sb_rnn_pass;

/* Fail on a missing array, a length above `steps`, a rate that is NaN or outside [0, 1], sizes or
 * offsets that overflow, and when scratch memory cannot be had. */
SB_API sb_status sb_lstm_f32(const sb_rnn *network, const sb_rnn_pass *pass);
SB_API sb_status sb_gru_f32(const sb_rnn *network, const sb_rnn_pass *pass);

/* How many values a step keeps for each unit: i, f, g, o, the former c and tanh of the new one; or
 * r, z, n, n's part of from_h, and the former h. Each has a run of hidden_size in a row of `kept`.
 */
enum { SB_LSTM_KEPT = 6, SB_GRU_KEPT = 5 };

/* One step of a batch, after its two matrix products, which are the caller's. */
typedef struct sb_rnn_step_args {
    size_t struct_size; /* sizeof(sb_rnn_step_args) */
    sb_type type;       /* of every array: SB_F32 or SB_F64 */
    size_t batch;
    size_t hidden_size;
    const void *from_x; /* [batch][gates * hidden_size]: x W_ih' + b_ih */
    const void *from_h; /* likewise: h W_hh' + b_hh */
    void *h;            /* [batch][hidden_size], updated in place; an LSTM only writes it */
    void *c;            /* likewise; a GRU ignores it */
    void *kept;         /* [batch][SB_LSTM_KEPT or SB_GRU_KEPT][hidden_size], written */
} sb_rnn_step_args;

/* Recipes. With the products of sb_linear_f32(), they have the bits of sb_lstm_f32(), and of
 * sb_gru_f32() with SB_RESET_AFTER. No output may overlap another array. */
SB_API sb_status sb_lstm_step(const sb_rnn_step_args *args);
SB_API sb_status sb_gru_step(const sb_rnn_step_args *args);

/* The same step backwards. dh and dc come in as the gradients of the new state, and leave as those
 * of the former one; except that the caller has yet to add d_from_h W_hh to dh. */
typedef struct sb_rnn_step_backward_args {
    size_t struct_size; /* sizeof(sb_rnn_step_backward_args) */
    sb_type type;
    size_t batch;
    size_t hidden_size;
    const void *kept; /* as the step wrote it */
    const void *dy;   /* null, or added to dh first: the gradient of this step's output */
    void *dh;
    void *dc;       /* a GRU ignores it */
    void *d_from_x; /* written */
    void *d_from_h; /* written by a GRU; an LSTM ignores it, since there it equals d_from_x */
} sb_rnn_step_backward_args;

/* Recipes. No output may overlap another array. */
SB_API sb_status sb_lstm_step_backward(const sb_rnn_step_backward_args *args);
SB_API sb_status sb_gru_step_backward(const sb_rnn_step_backward_args *args);

#ifdef __cplusplus
}
#endif

#endif
