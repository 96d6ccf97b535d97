/* Lane unit: softmax and its logarithms in f32. */
#define LANES_DEPTH 2
#include "kernels/f32/exp.h"
#include "kernels/f32/log.h"
#include "src/reduce/internal.h"
#include "src/rows/loops.h"

typedef float real;
typedef vf32 vreal;
typedef m32 mreal;
#define exp_real exp_f32
#define log1p_real log1p_f32
#define row_sum sbi_row_sum_f32
static const real EXP_IS_ZERO = -104;

#include "kernels/rows/softmax.h"

SBI_DEFINE const sbi_softmax_loops SBI_PER_VARIANT(sbi_softmax_f32) = {softmax_row, log_softmax_row,
                                                                       logsumexp_row};
