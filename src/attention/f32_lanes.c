/* Lane unit: the row steps of attention. */
#define LANES_DEPTH 2
#define REAL_BITS 32
#include "kernels/rows/attention.h"
#include "src/attention/loops.h"

SBI_DEFINE const sbi_attention_loops SBI_PER_VARIANT(sbi_attention_f32) = {
    unmasked_range, cap_scores,       add_bias,    holds_nan, add_weighted, end_chains,
    fill_masked,    softmax_gradient, multiply_by, scale_by,  all_finite,   keep_finite};
