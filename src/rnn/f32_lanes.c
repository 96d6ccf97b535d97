/* Lane unit: the recurrent cells in f32. */
#define LANES_DEPTH 2
#define REAL_BITS 32
#include "src/rnn/steps.h"

SBI_DEFINE const sbi_cell_loops SBI_PER_VARIANT(sbi_cells_f32) = {lstm, gru, lstm_backward,
                                                                  gru_backward};

SBI_DEFINE const sbi_reset_loops SBI_PER_VARIANT(sbi_reset_f32) = {gru_reset, gru_after_reset};
