/* A seeded network and batch, with room for every output. */
#ifndef TESTS_RNN_PROBLEM_H
#define TESTS_RNN_PROBLEM_H

#include "support.h"

enum { LSTM = 4, GRU = 3 }; /* their gates */

typedef struct {
    size_t gates, inputs, hidden, layers, directions, steps, batch;
} shape;

typedef struct {
    shape shape;
    sb_rnn network;
    sb_rnn_pass pass;
    size_t width, mask_bytes; /* of one row */
    size_t outputs, states;   /* floats in y, and in hn */
    size_t *lengths;          /* steps, steps - 1, ..., 0, then again */
    guarded arrays[40];       /* each ends at a page that faults */
    size_t array_count;
} problem;

/* Weights, x, h0 and c0 are drawn in that order, as write_torch_cases.py draws them. The pass is
 * training, at rate 0.25. Two problems of one shape are equal. */
problem *problem_new(shape s);
void problem_free(problem *p);

/* Runs the library's LSTM or GRU. */
sb_status problem_call(const problem *p);

/* The same, and ends the test on a failure. */
void problem_run(const problem *p);

/* Compares every output. */
void assert_same_outputs(const problem *got, const problem *expected, const char *what);

/* Fills the outputs by the recipe of docs/rnn.md, a sequence and a unit at a time, with MPFR. */
void problem_model(const problem *p);

#endif
