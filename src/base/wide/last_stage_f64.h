/* The last stage of each correctly rounded f64 function: slow, one value at a time, and the same
 * code on every target. The argument is finite and inside the function's domain. */
#ifndef SBI_BASE_WIDE_LAST_STAGE_F64_H
#define SBI_BASE_WIDE_LAST_STAGE_F64_H

#include "src/base/compiler.h"

#include <stddef.h>
#include <stdint.h>

typedef double sbi_last_stage_f64(double x);

SBI_EXTERN sbi_last_stage_f64 sbi_last_rsqrt_f64, sbi_last_exp_f64, sbi_last_expm1_f64,
    sbi_last_log_f64, sbi_last_log1p_f64, sbi_last_sigmoid_f64, sbi_last_tanh_f64;

/* Applies a last stage to the values whose mark is not 0. */
SBI_EXTERN void sbi_settle_f64(size_t n, const uint64_t *marks, double *values,
                               sbi_last_stage_f64 *last_stage);

#endif
