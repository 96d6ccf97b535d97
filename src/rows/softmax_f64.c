/* Lane unit: softmax and its logarithms in f64. */
#define LANES_DEPTH 2
#include "kernels/f64/exp.h"
#include "kernels/f64/log1p.h"
#include "src/reduce/internal.h"
#include "src/rows/loops.h"

typedef double real;
typedef vf64 vreal;
typedef m64 mreal;
#define exp_real exp_f64
#define log1p_real log1p_f64
#define row_sum sbi_row_sum_f64
static const real EXP_IS_ZERO = -746;

#include "kernels/rows/softmax.h"

SBI_DEFINE const sbi_softmax_loops SBI_PER_VARIANT(sbi_softmax_f64) = {softmax_row, log_softmax_row,
                                                                       logsumexp_row};
