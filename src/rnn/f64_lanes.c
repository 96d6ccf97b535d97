/* Lane unit: the recurrent cells in f64. */
#define LANES_DEPTH 1
#define REAL_BITS 64
#include "src/rnn/steps.h"

SBI_DEFINE const sbi_cell_loops SBI_PER_VARIANT(sbi_cells_f64) = {lstm, gru, lstm_backward,
                                                                  gru_backward};
