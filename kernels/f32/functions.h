/* The correctly rounded f32 functions, which come in f16 and bf16 too: X(name, number of inputs).
 * Each has a vector kernel NAME_f32 and a scalar stage NAME_precise in one of the files below.
 * A DIRECT one also has NAME_for_half, whose floats can be rounded to a half type without a test.
 */
#ifndef SBI_KERNELS_F32_FUNCTIONS_H
#define SBI_KERNELS_F32_FUNCTIONS_H

/* clang-format off */
#define SBI_F32_FUNCTIONS(X, DIRECT)                                                               \
    X(exp, 1) X(exp2, 1) X(exp10, 1) X(expm1, 1)                                                   \
    X(log, 1) X(log2, 1) X(log10, 1) X(log1p, 1)                                                   \
    DIRECT(sqrt, 1) DIRECT(rsqrt, 1) X(cbrt, 1)                                                    \
    X(sin, 1) X(cos, 1) X(tan, 1) X(asin, 1) X(acos, 1) X(atan, 1)                                 \
    X(sinh, 1) X(cosh, 1) X(tanh, 1) X(asinh, 1) X(acosh, 1) X(atanh, 1)                           \
    X(erf, 1) X(erfc, 1)                                                                           \
    X(sigmoid, 1) X(logit, 1) X(logsigmoid, 1) X(softplus, 1)                                      \
    X(silu, 1) X(gelu, 1) X(gelu_tanh, 1) X(mish, 1)                                               \
    X(pow, 2) X(atan2, 2) DIRECT(hypot, 2) X(logaddexp, 2)
/* clang-format on */

#ifdef LANES
#include "kernels/f32/asin.h"
#include "kernels/f32/atan.h"
#include "kernels/f32/cbrt.h"
#include "kernels/f32/erf.h"
#include "kernels/f32/exp.h"
#include "kernels/f32/gated.h"
#include "kernels/f32/hyperbolic.h"
#include "kernels/f32/hypot.h"
#include "kernels/f32/log.h"
#include "kernels/f32/mish.h"
#include "kernels/f32/pow.h"
#include "kernels/f32/sigmoid.h"
#include "kernels/f32/sin.h"
#include "kernels/f32/softplus.h"
#include "kernels/f32/sqrt.h"
#include "kernels/f32/tanh.h"
#endif

#endif
