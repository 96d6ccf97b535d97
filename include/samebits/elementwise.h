/* Element-wise functions in f32, f16, bf16 and f64, and conversions: y[i] = f(x[i]) for i < n.
 *
 * y may be the same array as an input of the same element size; any other overlap is undefined.
 * Special values follow C's Annex F. Nothing is allocated. For strides, or a scalar as one
 * argument, see sb_apply() and sb_apply2(). Include <samebits.h>, not this file. */
#ifndef SAMEBITS_ELEMENTWISE_H
#define SAMEBITS_ELEMENTWISE_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Correctly rounded: the true value, rounded once to the type ---- */

/* e^x. */
SB_API void sb_exp_f32(size_t n, const float *x, float *y);
SB_API void sb_exp_f16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_exp_bf16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_exp_f64(size_t n, const double *x, double *y);

/* 2^x. */
SB_API void sb_exp2_f32(size_t n, const float *x, float *y);
SB_API void sb_exp2_f16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_exp2_bf16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_exp2_f64(size_t n, const double *x, double *y);

/* 10^x. */
SB_API void sb_exp10_f32(size_t n, const float *x, float *y);
SB_API void sb_exp10_f16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_exp10_bf16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_exp10_f64(size_t n, const double *x, double *y);

/* e^x - 1. */
SB_API void sb_expm1_f32(size_t n, const float *x, float *y);
SB_API void sb_expm1_f16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_expm1_bf16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_expm1_f64(size_t n, const double *x, double *y);

/* The natural logarithm. */
SB_API void sb_log_f32(size_t n, const float *x, float *y);
SB_API void sb_log_f16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_log_bf16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_log_f64(size_t n, const double *x, double *y);

/* The logarithm to base 2. */
SB_API void sb_log2_f32(size_t n, const float *x, float *y);
SB_API void sb_log2_f16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_log2_bf16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_log2_f64(size_t n, const double *x, double *y);

/* The logarithm to base 10. */
SB_API void sb_log10_f32(size_t n, const float *x, float *y);
SB_API void sb_log10_f16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_log10_bf16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_log10_f64(size_t n, const double *x, double *y);

/* log(1 + x). */
SB_API void sb_log1p_f32(size_t n, const float *x, float *y);
SB_API void sb_log1p_f16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_log1p_bf16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_log1p_f64(size_t n, const double *x, double *y);

/* The square root. */
SB_API void sb_sqrt_f32(size_t n, const float *x, float *y);
SB_API void sb_sqrt_f16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_sqrt_bf16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_sqrt_f64(size_t n, const double *x, double *y);

/* 1 / sqrt(x); rsqrt(-0) is -inf. */
SB_API void sb_rsqrt_f32(size_t n, const float *x, float *y);
SB_API void sb_rsqrt_f16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_rsqrt_bf16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_rsqrt_f64(size_t n, const double *x, double *y);

/* The cube root. */
SB_API void sb_cbrt_f32(size_t n, const float *x, float *y);
SB_API void sb_cbrt_f16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_cbrt_bf16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_cbrt_f64(size_t n, const double *x, double *y);

/* The sine, for x of any size. */
SB_API void sb_sin_f32(size_t n, const float *x, float *y);
SB_API void sb_sin_f16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_sin_bf16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_sin_f64(size_t n, const double *x, double *y);

/* The cosine, for x of any size. */
SB_API void sb_cos_f32(size_t n, const float *x, float *y);
SB_API void sb_cos_f16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_cos_bf16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_cos_f64(size_t n, const double *x, double *y);

/* Both, with the same bits. Either output may be the same array as x. */
SB_API void sb_sincos_f32(size_t n, const float *x, float *sine, float *cosine);
SB_API void sb_sincos_f16(size_t n, const uint16_t *x, uint16_t *sine, uint16_t *cosine);
SB_API void sb_sincos_bf16(size_t n, const uint16_t *x, uint16_t *sine, uint16_t *cosine);
SB_API void sb_sincos_f64(size_t n, const double *x, double *sine, double *cosine);

/* The tangent, for x of any size. */
SB_API void sb_tan_f32(size_t n, const float *x, float *y);
SB_API void sb_tan_f16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_tan_bf16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_tan_f64(size_t n, const double *x, double *y);

/* The inverse sine. */
SB_API void sb_asin_f32(size_t n, const float *x, float *y);
SB_API void sb_asin_f16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_asin_bf16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_asin_f64(size_t n, const double *x, double *y);

/* The inverse cosine. */
SB_API void sb_acos_f32(size_t n, const float *x, float *y);
SB_API void sb_acos_f16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_acos_bf16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_acos_f64(size_t n, const double *x, double *y);

/* The inverse tangent. */
SB_API void sb_atan_f32(size_t n, const float *x, float *y);
SB_API void sb_atan_f16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_atan_bf16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_atan_f64(size_t n, const double *x, double *y);

/* The hyperbolic sine. */
SB_API void sb_sinh_f32(size_t n, const float *x, float *y);
SB_API void sb_sinh_f16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_sinh_bf16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_sinh_f64(size_t n, const double *x, double *y);

/* The hyperbolic cosine. */
SB_API void sb_cosh_f32(size_t n, const float *x, float *y);
SB_API void sb_cosh_f16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_cosh_bf16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_cosh_f64(size_t n, const double *x, double *y);

/* The hyperbolic tangent. */
SB_API void sb_tanh_f32(size_t n, const float *x, float *y);
SB_API void sb_tanh_f16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_tanh_bf16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_tanh_f64(size_t n, const double *x, double *y);

/* The inverse hyperbolic sine. */
SB_API void sb_asinh_f32(size_t n, const float *x, float *y);
SB_API void sb_asinh_f16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_asinh_bf16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_asinh_f64(size_t n, const double *x, double *y);

/* The inverse hyperbolic cosine. */
SB_API void sb_acosh_f32(size_t n, const float *x, float *y);
SB_API void sb_acosh_f16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_acosh_bf16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_acosh_f64(size_t n, const double *x, double *y);

/* The inverse hyperbolic tangent. */
SB_API void sb_atanh_f32(size_t n, const float *x, float *y);
SB_API void sb_atanh_f16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_atanh_bf16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_atanh_f64(size_t n, const double *x, double *y);

/* The error function. */
SB_API void sb_erf_f32(size_t n, const float *x, float *y);
SB_API void sb_erf_f16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_erf_bf16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_erf_f64(size_t n, const double *x, double *y);

/* 1 - erf(x). */
SB_API void sb_erfc_f32(size_t n, const float *x, float *y);
SB_API void sb_erfc_f16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_erfc_bf16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_erfc_f64(size_t n, const double *x, double *y);

/* The inverse of erf. */
SB_API void sb_erfinv_f32(size_t n, const float *x, float *y);
SB_API void sb_erfinv_f16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_erfinv_bf16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_erfinv_f64(size_t n, const double *x, double *y);

/* log|Gamma(x)|; +infinity at 0 and the negative integers. */
SB_API void sb_lgamma_f32(size_t n, const float *x, float *y);
SB_API void sb_lgamma_f16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_lgamma_bf16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_lgamma_f64(size_t n, const double *x, double *y);

/* Gamma(x); infinite with the sign of a zero x, and NaN at the negative integers. */
SB_API void sb_tgamma_f32(size_t n, const float *x, float *y);
SB_API void sb_tgamma_f16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_tgamma_bf16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_tgamma_f64(size_t n, const double *x, double *y);

/* The slope of lgamma; -1 / x at a zero x, and NaN at the negative integers. */
SB_API void sb_digamma_f32(size_t n, const float *x, float *y);
SB_API void sb_digamma_f16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_digamma_bf16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_digamma_f64(size_t n, const double *x, double *y);

/* 1 / (1 + e^-x). */
SB_API void sb_sigmoid_f32(size_t n, const float *x, float *y);
SB_API void sb_sigmoid_f16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_sigmoid_bf16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_sigmoid_f64(size_t n, const double *x, double *y);

/* log(x / (1 - x)); NaN outside [0, 1]. */
SB_API void sb_logit_f32(size_t n, const float *x, float *y);
SB_API void sb_logit_f16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_logit_bf16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_logit_f64(size_t n, const double *x, double *y);

/* log(sigmoid(x)); -0 at +inf. */
SB_API void sb_logsigmoid_f32(size_t n, const float *x, float *y);
SB_API void sb_logsigmoid_f16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_logsigmoid_bf16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_logsigmoid_f64(size_t n, const double *x, double *y);

/* log(1 + e^x), with no cut-over threshold. */
SB_API void sb_softplus_f32(size_t n, const float *x, float *y);
SB_API void sb_softplus_f16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_softplus_bf16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_softplus_f64(size_t n, const double *x, double *y);

/* x sigmoid(x); -0 at -inf. */
SB_API void sb_silu_f32(size_t n, const float *x, float *y);
SB_API void sb_silu_f16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_silu_bf16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_silu_f64(size_t n, const double *x, double *y);

/* x (1 + erf(x / sqrt 2)) / 2; -0 at -inf. */
SB_API void sb_gelu_f32(size_t n, const float *x, float *y);
SB_API void sb_gelu_f16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_gelu_bf16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_gelu_f64(size_t n, const double *x, double *y);

/* x (1 + tanh(sqrt(2 / pi) (x + 0.044715 x^3))) / 2, with those real numbers; -0 at -inf. */
SB_API void sb_gelu_tanh_f32(size_t n, const float *x, float *y);
SB_API void sb_gelu_tanh_f16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_gelu_tanh_bf16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_gelu_tanh_f64(size_t n, const double *x, double *y);

/* x tanh(softplus(x)); -0 at -inf. */
SB_API void sb_mish_f32(size_t n, const float *x, float *y);
SB_API void sb_mish_f16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_mish_bf16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_mish_f64(size_t n, const double *x, double *y);

/* x^p. */
SB_API void sb_pow_f32(size_t n, const float *x, const float *p, float *y);
SB_API void sb_pow_f16(size_t n, const uint16_t *x, const uint16_t *p, uint16_t *y);
SB_API void sb_pow_bf16(size_t n, const uint16_t *x, const uint16_t *p, uint16_t *y);
SB_API void sb_pow_f64(size_t n, const double *x, const double *p, double *y);

/* The angle of the point (b, a), in [-pi, pi]: C's atan2(a, b). */
SB_API void sb_atan2_f32(size_t n, const float *a, const float *b, float *y);
SB_API void sb_atan2_f16(size_t n, const uint16_t *a, const uint16_t *b, uint16_t *y);
SB_API void sb_atan2_bf16(size_t n, const uint16_t *a, const uint16_t *b, uint16_t *y);
SB_API void sb_atan2_f64(size_t n, const double *a, const double *b, double *y);

/* sqrt(a^2 + b^2), with no overflow or underflow on the way. */
SB_API void sb_hypot_f32(size_t n, const float *a, const float *b, float *y);
SB_API void sb_hypot_f16(size_t n, const uint16_t *a, const uint16_t *b, uint16_t *y);
SB_API void sb_hypot_bf16(size_t n, const uint16_t *a, const uint16_t *b, uint16_t *y);
SB_API void sb_hypot_f64(size_t n, const double *a, const double *b, double *y);

/* log(e^a + e^b). */
SB_API void sb_logaddexp_f32(size_t n, const float *a, const float *b, float *y);
SB_API void sb_logaddexp_f16(size_t n, const uint16_t *a, const uint16_t *b, uint16_t *y);
SB_API void sb_logaddexp_bf16(size_t n, const uint16_t *a, const uint16_t *b, uint16_t *y);
SB_API void sb_logaddexp_f64(size_t n, const double *a, const double *b, double *y);

/* IEEE 754's minimum and maximum: NaN if either input is, and -0 is less than +0. */
SB_API void sb_minimum_f32(size_t n, const float *a, const float *b, float *y);
SB_API void sb_minimum_f16(size_t n, const uint16_t *a, const uint16_t *b, uint16_t *y);
SB_API void sb_minimum_bf16(size_t n, const uint16_t *a, const uint16_t *b, uint16_t *y);
SB_API void sb_minimum_f64(size_t n, const double *a, const double *b, double *y);
SB_API void sb_maximum_f32(size_t n, const float *a, const float *b, float *y);
SB_API void sb_maximum_f16(size_t n, const uint16_t *a, const uint16_t *b, uint16_t *y);
SB_API void sb_maximum_bf16(size_t n, const uint16_t *a, const uint16_t *b, uint16_t *y);
SB_API void sb_maximum_f64(size_t n, const double *a, const double *b, double *y);

/* Conversions, rounded once. Too large a value gives infinity, and any NaN gives the one NaN. */
SB_API void sb_f64_to_f32(size_t n, const double *x, float *y);
SB_API void sb_f64_to_f16(size_t n, const double *x, uint16_t *y);
SB_API void sb_f64_to_bf16(size_t n, const double *x, uint16_t *y);
SB_API void sb_f32_to_f64(size_t n, const float *x, double *y);
SB_API void sb_f32_to_f16(size_t n, const float *x, uint16_t *y);
SB_API void sb_f32_to_bf16(size_t n, const float *x, uint16_t *y);
SB_API void sb_f16_to_f64(size_t n, const uint16_t *x, double *y);
SB_API void sb_f16_to_f32(size_t n, const uint16_t *x, float *y);
SB_API void sb_f16_to_bf16(size_t n, const uint16_t *x, uint16_t *y);
SB_API void sb_bf16_to_f64(size_t n, const uint16_t *x, double *y);
SB_API void sb_bf16_to_f32(size_t n, const uint16_t *x, float *y);
SB_API void sb_bf16_to_f16(size_t n, const uint16_t *x, uint16_t *y);

/* ---- Fast: the same bits everywhere, within 3.5 ULP on every input ----
 *
 * Each is right at zeros, infinities and NaN, stays within its function's range, and is odd where
 * the function is. sb_find_kernel(name)->max_ulp is its measured bound. */

SB_API void sb_exp_fast_f32(size_t n, const float *x, float *y);
SB_API void sb_log_fast_f32(size_t n, const float *x, float *y);
SB_API void sb_sin_fast_f32(size_t n, const float *x, float *y);
SB_API void sb_cos_fast_f32(size_t n, const float *x, float *y);
SB_API void sb_tanh_fast_f32(size_t n, const float *x, float *y);
SB_API void sb_erf_fast_f32(size_t n, const float *x, float *y);
SB_API void sb_sigmoid_fast_f32(size_t n, const float *x, float *y);
SB_API void sb_silu_fast_f32(size_t n, const float *x, float *y);
SB_API void sb_gelu_fast_f32(size_t n, const float *x, float *y);
SB_API void sb_gelu_tanh_fast_f32(size_t n, const float *x, float *y);

#ifdef __cplusplus
}
#endif

#endif
