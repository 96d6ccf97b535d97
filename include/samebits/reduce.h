/* Sums and their relatives. Include <samebits.h>, not this file.
 *
 * Class: correctly rounded. Each result is the true value rounded once, so it does not even depend
 * on the order of the elements, and nothing overflows or underflows on the way.
 *
 *   - Infinities and NaNs give what IEEE arithmetic gives in any order: inf + -inf and 0 * inf are
 *     NaN, and so is the variance of anything that is not finite.
 *   - A sum that is empty or exactly zero is +0. An empty mean or variance is NaN.
 *   - In min, max, argmin and argmax, a NaN beats every number and -0 is less than +0. Among equals
 *     the first index wins.
 *
 * No function here allocates memory. */
#ifndef SAMEBITS_REDUCE_H
#define SAMEBITS_REDUCE_H

#include <string.h>

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Contiguous arrays. sb_reduce() has the other operations, types and layouts. */
SB_API float sb_sum_f32(size_t n, const float *x);
SB_API double sb_sum_f64(size_t n, const double *x);

SB_API float sb_mean_f32(size_t n, const float *x);
SB_API double sb_mean_f64(size_t n, const double *x);

SB_API float sb_dot_f32(size_t n, const float *x, const float *y);
SB_API double sb_dot_f64(size_t n, const double *x, const double *y);

SB_API float sb_sum_squares_f32(size_t n, const float *x);
SB_API double sb_sum_squares_f64(size_t n, const double *x);

/* The 2-norm: the square root of the exact sum of squares. */
SB_API float sb_norm_f32(size_t n, const float *x);
SB_API double sb_norm_f64(size_t n, const double *x);

/* The sum of squared distances from the exact mean, over n - correction: pass 0 for a population
 * and 1 for a sample. The divisor is a double; one below zero counts as zero, which gives inf, or
 * NaN for constant data. A correction that is not finite gives NaN. */
SB_API float sb_variance_f32(size_t n, const float *x, double correction);
SB_API double sb_variance_f64(size_t n, const double *x, double correction);

/* y[i] = x[0] + ... + x[i], each correctly rounded. y may be x. */
SB_API void sb_cumsum_f32(size_t n, const float *x, float *y);
SB_API void sb_cumsum_f64(size_t n, const double *x, double *y);

typedef enum sb_reduction {
    SB_SUM = 0,
    SB_MEAN = 1,
    SB_DOT = 2,
    SB_SUM_SQUARES = 3,
    SB_NORM = 4,
    SB_VARIANCE = 5,
    SB_STD = 6, /* the square root of the exact variance */
    SB_MIN = 7,
    SB_MAX = 8,
    SB_ARGMIN = 9, /* these two write int64_t indices, and ignore result_type */
    SB_ARGMAX = 10,
    SB_CUMSUM = 11 /* writes n results for each line */
} sb_reduction;

/* A reduction over the middle axis of an (outer, n, inner) view. Element (o, i, j) of x is at
 * x[o * x_strides[0] + i * x_strides[1] + j * x_strides[2]], and likewise in y and result. Input
 * strides may be negative or zero. The column sums of a row-major matrix are
 *
 *     sb_reduce_args args = {
 *         .struct_size = sizeof args, .operation = SB_SUM, .type = SB_F32, .result_type = SB_F32,
 *         .outer = 1, .n = rows, .inner = columns,
 *         .x = matrix, .x_strides = {0, columns, 1},
 *         .result = sums, .result_strides = {0, 0, 1},
 *     };
 *
 * Later releases may add members at the end, for which zero will mean today's behaviour. */
typedef struct sb_reduce_args {
    size_t struct_size; /* sizeof(sb_reduce_args) */
    sb_reduction operation;
    sb_type type;        /* of x and y */
    sb_type result_type; /* any type, rounded to once; for SB_MIN and SB_MAX, the same as `type` */
    size_t outer;
    size_t n;
    size_t inner;
    const void *x;
    ptrdiff_t x_strides[3];
    const void *y; /* SB_DOT only */
    ptrdiff_t y_strides[3];
    void *result;
    ptrdiff_t result_strides[3]; /* the middle one is for SB_CUMSUM only */
    double correction;           /* SB_VARIANCE and SB_STD only; see sb_variance_f32() */
} sb_reduce_args;

/* Arguments for one contiguous line and a result of the same type. Set n, x and result. */
static inline sb_reduce_args sb_reduce_args_for(sb_reduction operation, sb_type type)
{
    sb_reduce_args args;
    memset(&args, 0, sizeof args);
    args.struct_size = sizeof args;
    args.operation = operation;
    args.type = args.result_type = type;
    args.outer = args.inner = 1;
    args.x_strides[1] = args.y_strides[1] = args.result_strides[1] = 1;
    return args;
}

/* Results must not overlap each other or the inputs, except that SB_CUMSUM works in place, with the
 * same pointer, strides and type. Fails as samebits.h says, and on an unknown operation, a
 * correction that is not finite, and an extreme of no elements. */
SB_API sb_status sb_reduce(const sb_reduce_args *args);

#ifdef __cplusplus
}
#endif

#endif
