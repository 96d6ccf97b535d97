/* Lane unit: the recurrent cells in f32. */
#define LANES_DEPTH 2
#define REAL_BITS 32
#include "src/rnn/steps.h"

SBI_DEFINE const sbi_cell_loops SBI_PER_VARIANT(sbi_cells_f32) = {lstm, gru, lstm_backward,
                                                                  gru_backward};

static void lstm_in_pass(size_t n, const float *from_x, const float *from_h, float *kept, float *h,
                         float *c)
{
    lstm_step(n, true, from_x, from_h, kept, h, c);
}

static void gru_in_pass(size_t n, const float *from_x, const float *from_h, float *kept, float *h)
{
    gru_step(n, true, from_x, from_h, kept, h);
}

SBI_DEFINE const sbi_pass_loops SBI_PER_VARIANT(sbi_pass_f32) = {lstm_in_pass, gru_in_pass,
                                                                 gru_reset, gru_after_reset};
