/* Softmax and normalisation, row by row. Include <samebits.h>, not this file.
 *
 * All are recipes (docs/rows.md): a row's bits depend on that row's values alone. Each operation
 * named below rounds once, and sums, means, exp and log1p are correctly rounded. f16 and bf16 rows
 * are widened, go through the f32 recipe, and are rounded once at the end.
 *
 * A call takes `rows` rows of n elements. In the functions that take an sb_type, element j of row i
 * is x[i * x_row_stride + j * x_stride], so they work along either axis of a matrix. The typed
 * functions have contiguous rows. y may be x, with the same strides; an output must not overlap
 * another array in any other way.
 *
 * A call fails as samebits.h says, and on a type that it lacks. Long rows may need scratch memory,
 * a few rows a thread; without it the call fails with SB_ERROR_MEMORY.
 */
#ifndef SAMEBITS_ROWS_H
#define SAMEBITS_ROWS_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Recipe, for all four types: m = max x; e = exp(x - m); y = e / sum(e).
 * Entries masked with -inf or the most negative finite number give +0 and change no other result.
 * A row that holds NaN or +inf, or only -inf, gives NaN throughout. */
SB_API sb_status sb_softmax(sb_type type, size_t rows, size_t n, const void *x,
                            ptrdiff_t x_row_stride, ptrdiff_t x_stride, void *y,
                            ptrdiff_t y_row_stride, ptrdiff_t y_stride);
SB_API sb_status sb_softmax_f32(size_t rows, size_t n, const float *x, ptrdiff_t x_row_stride,
                                float *y, ptrdiff_t y_row_stride);
SB_API sb_status sb_softmax_f64(size_t rows, size_t n, const double *x, ptrdiff_t x_row_stride,
                                double *y, ptrdiff_t y_row_stride);

/* Recipe, for all four types: y = (x - m) - log1p(t), where t is the sum of e with one largest
 * term, which is 1, left out. The same rows give NaN as in softmax. */
SB_API sb_status sb_log_softmax(sb_type type, size_t rows, size_t n, const void *x,
                                ptrdiff_t x_row_stride, ptrdiff_t x_stride, void *y,
                                ptrdiff_t y_row_stride, ptrdiff_t y_stride);
SB_API sb_status sb_log_softmax_f32(size_t rows, size_t n, const float *x, ptrdiff_t x_row_stride,
                                    float *y, ptrdiff_t y_row_stride);
SB_API sb_status sb_log_softmax_f64(size_t rows, size_t n, const double *x, ptrdiff_t x_row_stride,
                                    double *y, ptrdiff_t y_row_stride);

/* Recipe, for all four types: m + log1p(t), one value a row, at y[i * y_stride] or y[i].
 * A row with NaN gives NaN; else one with +inf gives +inf. An empty row, or one of only -inf, gives
 * -inf. y must not overlap x. */
SB_API sb_status sb_logsumexp(sb_type type, size_t rows, size_t n, const void *x,
                              ptrdiff_t x_row_stride, ptrdiff_t x_stride, void *y,
                              ptrdiff_t y_stride);
SB_API sb_status sb_logsumexp_f32(size_t rows, size_t n, const float *x, ptrdiff_t x_row_stride,
                                  float *y);
SB_API sb_status sb_logsumexp_f64(size_t rows, size_t n, const double *x, ptrdiff_t x_row_stride,
                                  double *y);

/* Members may be added at the end. Set `struct_size`, and leave what you do not need zero:
 *
 *     sb_norm_options options = {.struct_size = sizeof options, .eps = 1e-5F};
 */
typedef struct sb_norm_options {
    size_t struct_size;
    float eps;              /* not negative and not NaN */
    sb_type parameter_type; /* of scale and shift, if there is one: the rows' type or SB_F32 */
    const void *scale;      /* n contiguous values, or null for none */
    const void *shift;      /* the same */
    float *mean;            /* null, or receives each row's mean; +0 from rms_norm */
    float *rstd;            /* null, or receives each row's r, the reciprocal deviation */
} sb_norm_options;

/* Recipe, for f32, f16 and bf16: d = x - mean(x); v = the mean of d^2, rounded once to 24 bits
 * but with a double's range; r = 1 / sqrt(v + eps) in double, narrowed; y = fma(d * r, scale,
 * shift). No scale acts as 1 and no shift as -0. The mean and r of an empty row are NaN. */
SB_API sb_status sb_layer_norm(sb_type type, size_t rows, size_t n, const void *x,
                               ptrdiff_t x_row_stride, ptrdiff_t x_stride,
                               const sb_norm_options *options, void *y, ptrdiff_t y_row_stride,
                               ptrdiff_t y_stride);
SB_API sb_status sb_layer_norm_f32(size_t rows, size_t n, const float *x, ptrdiff_t x_row_stride,
                                   const float *scale, const float *shift, float eps, float *y,
                                   ptrdiff_t y_row_stride);

/* Recipe, for f32, f16 and bf16: layer_norm with d = x. */
SB_API sb_status sb_rms_norm(sb_type type, size_t rows, size_t n, const void *x,
                             ptrdiff_t x_row_stride, ptrdiff_t x_stride,
                             const sb_norm_options *options, void *y, ptrdiff_t y_row_stride,
                             ptrdiff_t y_stride);
SB_API sb_status sb_rms_norm_f32(size_t rows, size_t n, const float *x, ptrdiff_t x_row_stride,
                                 const float *scale, float eps, float *y, ptrdiff_t y_row_stride);

#ifdef __cplusplus
}
#endif

#endif
