/* The fast f32 functions: X(name, error bound in ULP over all inputs).
 * Each has a vector kernel NAME_fast_f32 in one of the files below. */
#ifndef SBI_KERNELS_F32_FAST_FUNCTIONS_H
#define SBI_KERNELS_F32_FAST_FUNCTIONS_H

/* clang-format off */
#define SBI_F32_FAST_FUNCTIONS(X)                                                                  \
    X(exp, 2.0) X(log, 3.3) X(sin, 2.9) X(cos, 2.9) X(tanh, 2.7) X(erf, 2.4)                       \
    X(sigmoid, 2.5) X(silu, 2.4) X(gelu, 3.2) X(gelu_tanh, 2.4)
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
