/* The fast f32 functions: X(name, error bound in ULP over all inputs).
 * Each has a vector kernel NAME_fast_f32 in one of the files below. */
#ifndef SBI_F32_FAST_FUNCTIONS_H
#define SBI_F32_FAST_FUNCTIONS_H

/* clang-format off */
#define SBI_F32_FAST_FUNCTIONS(X)                                                                  \
    X(exp, 3.5) X(log, 3.5) X(sin, 3.5) X(cos, 3.5) X(tanh, 3.5) X(erf, 3.5)                       \
    X(sigmoid, 3.5) X(silu, 3.5) X(gelu, 3.5) X(gelu_tanh, 3.5)
/* clang-format on */

#ifdef LANES
#include "kernels/f32_fast/erf.h"
#include "kernels/f32_fast/exp.h"
#include "kernels/f32_fast/log.h"
#include "kernels/f32_fast/sigmoid.h"
#include "kernels/f32_fast/sin.h"
#include "kernels/f32_fast/tanh.h"
#endif

#endif
