/* The correctly rounded functions of elementwise.h, on one number: sb_NAME in double, and sb_NAMEf
 * in float. They give the array functions' bits, and like those leave flags and errno alone.
 * Include <samebits.h>, not this file. */
#ifndef SAMEBITS_SCALAR_H
#define SAMEBITS_SCALAR_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

SB_API double sb_exp(double x);
SB_API float sb_expf(float x);
SB_API double sb_exp2(double x);
SB_API float sb_exp2f(float x);
SB_API double sb_exp10(double x);
SB_API float sb_exp10f(float x);
SB_API double sb_expm1(double x);
SB_API float sb_expm1f(float x);
SB_API double sb_log(double x);
SB_API float sb_logf(float x);
SB_API double sb_log2(double x);
SB_API float sb_log2f(float x);
SB_API double sb_log10(double x);
SB_API float sb_log10f(float x);
SB_API double sb_log1p(double x);
SB_API float sb_log1pf(float x);
SB_API double sb_sqrt(double x);
SB_API float sb_sqrtf(float x);
SB_API double sb_rsqrt(double x);
SB_API float sb_rsqrtf(float x);
SB_API double sb_cbrt(double x);
SB_API float sb_cbrtf(float x);
SB_API double sb_sin(double x);
SB_API float sb_sinf(float x);
SB_API double sb_cos(double x);
SB_API float sb_cosf(float x);
SB_API void sb_sincos(double x, double *sine, double *cosine);
SB_API void sb_sincosf(float x, float *sine, float *cosine);
SB_API double sb_tan(double x);
SB_API float sb_tanf(float x);
SB_API double sb_asin(double x);
SB_API float sb_asinf(float x);
SB_API double sb_acos(double x);
SB_API float sb_acosf(float x);
SB_API double sb_atan(double x);
SB_API float sb_atanf(float x);
SB_API double sb_sinh(double x);
SB_API float sb_sinhf(float x);
SB_API double sb_cosh(double x);
SB_API float sb_coshf(float x);
SB_API double sb_tanh(double x);
SB_API float sb_tanhf(float x);
SB_API double sb_asinh(double x);
SB_API float sb_asinhf(float x);
SB_API double sb_acosh(double x);
SB_API float sb_acoshf(float x);
SB_API double sb_atanh(double x);
SB_API float sb_atanhf(float x);
SB_API double sb_erf(double x);
SB_API float sb_erff(float x);
SB_API double sb_erfc(double x);
SB_API float sb_erfcf(float x);
SB_API double sb_erfinv(double x);
SB_API float sb_erfinvf(float x);
SB_API double sb_lgamma(double x);
SB_API float sb_lgammaf(float x);
SB_API double sb_tgamma(double x);
SB_API float sb_tgammaf(float x);
SB_API double sb_digamma(double x);
SB_API float sb_digammaf(float x);
SB_API double sb_sigmoid(double x);
SB_API float sb_sigmoidf(float x);
SB_API double sb_logit(double x);
SB_API float sb_logitf(float x);
SB_API double sb_logsigmoid(double x);
SB_API float sb_logsigmoidf(float x);
SB_API double sb_softplus(double x);
SB_API float sb_softplusf(float x);
SB_API double sb_silu(double x);
SB_API float sb_siluf(float x);
SB_API double sb_gelu(double x);
SB_API float sb_geluf(float x);
SB_API double sb_gelu_tanh(double x);
SB_API float sb_gelu_tanhf(float x);
SB_API double sb_mish(double x);
SB_API float sb_mishf(float x);
SB_API double sb_pow(double a, double b);
SB_API float sb_powf(float a, float b);
SB_API double sb_atan2(double a, double b);
SB_API float sb_atan2f(float a, float b);
SB_API double sb_hypot(double a, double b);
SB_API float sb_hypotf(float a, float b);
SB_API double sb_logaddexp(double a, double b);
SB_API float sb_logaddexpf(float a, float b);
SB_API double sb_minimum(double a, double b);
SB_API float sb_minimumf(float a, float b);
SB_API double sb_maximum(double a, double b);
SB_API float sb_maximumf(float a, float b);

#ifdef __cplusplus
}
#endif

#endif
