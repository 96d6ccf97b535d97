/* Lane unit: softmax and its logarithms in f64. */
#define LANES_DEPTH 2
#define REAL_BITS 64
#include "src/rows/softmax.h"

SBI_DEFINE const sbi_softmax_loops SBI_PER_VARIANT(sbi_softmax_f64) = {softmax, log_softmax,
                                                                       logsumexp};
