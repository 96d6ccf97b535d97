/* Element-wise functions in double precision: y[i] = f(x[i]) for i < n.
 *
 * y may be x itself; the arrays must not overlap in any other way. For strides, see sb_apply.
 * Special values follow C Annex F, and an argument outside the domain gives NaN. */
#ifndef SAMEBITS_ELEMENTWISE_F64_H
#define SAMEBITS_ELEMENTWISE_F64_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Correctly rounded, subnormal results included. */

/* The square root. */
SB_API void sb_sqrt_f64(size_t n, const double *x, double *y);
/* 1 / sqrt(x), rounded once. -0 gives -inf. */
SB_API void sb_rsqrt_f64(size_t n, const double *x, double *y);
/* e^x. */
SB_API void sb_exp_f64(size_t n, const double *x, double *y);
/* e^x - 1. */
SB_API void sb_expm1_f64(size_t n, const double *x, double *y);
/* The natural logarithm. */
SB_API void sb_log_f64(size_t n, const double *x, double *y);
/* log(1 + x). */
SB_API void sb_log1p_f64(size_t n, const double *x, double *y);
/* 1 / (1 + e^-x). */
SB_API void sb_sigmoid_f64(size_t n, const double *x, double *y);
/* The hyperbolic tangent. */
SB_API void sb_tanh_f64(size_t n, const double *x, double *y);

/* Fast: the same bits on every target, which change only with sb_fast_revision(). */

/* e^x, within 2 ULP. */
SB_API void sb_exp_fast_f64(size_t n, const double *x, double *y);
/* The natural logarithm, within 2 ULP. */
SB_API void sb_log_fast_f64(size_t n, const double *x, double *y);
/* 1 / (1 + e^-x), within 3.5 ULP. */
SB_API void sb_sigmoid_fast_f64(size_t n, const double *x, double *y);
/* The hyperbolic tangent, within 3.5 ULP. */
SB_API void sb_tanh_fast_f64(size_t n, const double *x, double *y);

#ifdef __cplusplus
}
#endif

#endif
