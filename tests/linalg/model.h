/* The products of samebits/gemm.h, one element at a time, written apart from the library. */
#ifndef TESTS_LINALG_MODEL_H
#define TESTS_LINALG_MODEL_H

#include <samebits.h>

/* a * b + c, rounded once to f32 or f64. */
typedef double model_fma(sb_type type, double a, double b, double c);

/* MPFR is the reference. The C library is far quicker, for large shapes. */
model_fma fma_by_mpfr, fma_by_libm;

/* Does what sb_gemm() should, for valid arguments. */
void model_gemm(model_fma *fused, const sb_gemm_args *g);

#endif
