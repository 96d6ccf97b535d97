/* Lane unit: layer_norm and rms_norm. */
#define LANES_DEPTH 2
#include "kernels/rows/norm.h"

SBI_DEFINE void SBI_PER_VARIANT(sbi_norm_f32)(const sbi_norm_parameters *parameters, size_t n,
                                              const float *x, float *y, float *mean, float *rstd)
{
    norm_row(parameters, n, x, y, mean, rstd);
}
