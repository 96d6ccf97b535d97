/* The fast functions in double precision. The correctly rounded ones, and the rules of both, are in
 * elementwise.h. */
#ifndef SAMEBITS_ELEMENTWISE_F64_H
#define SAMEBITS_ELEMENTWISE_F64_H

#include "elementwise.h"

#ifdef __cplusplus
extern "C" {
#endif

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
