/* Lane unit: softmax, its logarithms and the norms in f32. */
#define LANES_DEPTH 2
#define REAL_BITS 32
#include "kernels/rows/norm.h"
#include "src/rows/softmax.h"

SBI_DEFINE const sbi_softmax_loops SBI_PER_VARIANT(sbi_softmax_f32) = {softmax, log_softmax,
                                                                       logsumexp};

SBI_DEFINE void SBI_PER_VARIANT(sbi_norm_f32)(const sbi_norm_parameters *parameters, size_t n,
                                              const float *x, float *y, float *mean, float *rstd)
{
    norm_row(parameters, n, x, y, mean, rstd, exact);
}
