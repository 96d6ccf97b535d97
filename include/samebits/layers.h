/* The layers of neural networks, and their gradients. All are recipes.
 *
 * A sample's results have the same bits alone or in any batch, and in any layout. Those that sum
 * over the batch, such as a weight's gradient, depend on the batch and on nothing else.
 *
 * Each operation of a recipe rounds once to the working type, and only a chain is fused. The
 * working type is f64 if the first tensor of a call is, and else f32. Each tensor may have any
 * type: it is converted as it is read, and rounded as it is written. sum, mean, dot and variance
 * are correctly rounded. No output may overlap another tensor. */
#ifndef SAMEBITS_LAYERS_H
#define SAMEBITS_LAYERS_H

#include "core.h"

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SB_MAX_RANK 5

/* An array with any strides, in elements; one of rank 0 is absent. Of five axes, two must join: one
 * has the other's stride times its length. This struct never grows. */
typedef struct sb_tensor {
    void *data;
    sb_type type;
    int rank;
    size_t shape[SB_MAX_RANK];
    ptrdiff_t strides[SB_MAX_RANK];
} sb_tensor;

/* A contiguous one. */
static inline sb_tensor sb_tensor_of(const void *data, sb_type type, int rank, const size_t *shape)
{
    sb_tensor x = {(void *)data, type, rank, {0}, {0}};
    size_t stride = 1;
    for (int axis = rank <= SB_MAX_RANK ? rank - 1 : -1; axis >= 0; axis--) {
        x.shape[axis] = shape[axis];
        x.strides[axis] = (ptrdiff_t)stride;
        stride *= shape[axis];
    }
    return x;
}

/* ---- Convolution and pooling ----
 *
 * Tensors are (batch, channels, places...), with one to three axes of places. Along each, tap k of
 * window j is at place j * stride + k * dilation - padding. The output's shape says how many
 * windows there are. A stride, a dilation or a count of groups of 0 stands for 1, and none of these
 * numbers may exceed 2^24. */

typedef struct sb_convolution_args {
    size_t struct_size;
    sb_tensor x;
    sb_tensor weight; /* (y's channels, x's channels / groups, taps...) */
    sb_tensor bias;   /* (y's channels), or absent */
    sb_tensor y;
    size_t stride[3], padding[3], dilation[3];
    size_t groups;
    bool exact; /* each sum, with its bias, is correctly rounded to the working type; slow */
} sb_convolution_args;

/* Each y is one chain, as in gemm.h, over its window's taps in order and within each tap over the
 * channels; then the bias is added. A place outside x holds 0. */
SB_API sb_status sb_convolve(const sb_convolution_args *args);

/* The gradient of sb_convolve for its input. Here x holds the windows, and the weight is (x's
 * channels, y's channels / groups, taps...). Each y is one chain over the taps that reach it, the
 * last first. */
SB_API sb_status sb_convolve_transposed(const sb_convolution_args *args);

/* Writes the weight, from x and from the gradient in y. The windows go in blocks of at most
 * max(2^20 / (x's channels * taps), 512): whole samples if one fits, or else whole planes, whole
 * rows or parts of a row. Each block is one chain, and the blocks are added in order. */
SB_API sb_status sb_convolve_weight_gradient(const sb_convolution_args *args);

typedef enum sb_pooling {
    SB_POOL_MAX,           /* the first of the greatest, or else the last NaN; -inf of nothing */
    SB_POOL_MEAN,          /* the taps inside x, added in order to +0, over their count */
    SB_POOL_MEAN_OF_PADDED /* the same sum, over the count of taps inside x and its padding */
} sb_pooling;

typedef struct sb_pool_args {
    size_t struct_size;
    sb_pooling pooling;
    sb_tensor x;
    sb_tensor y;  /* in the backward pass, its gradient */
    sb_tensor dx; /* only the backward pass has it */
    size_t taps[3], stride[3], padding[3], dilation[3];
} sb_pool_args;

SB_API sb_status sb_pool(const sb_pool_args *args);

/* From +0, each window in turn adds its gradient at its maximum, or its gradient over its count at
 * each of its taps. */
SB_API sb_status sb_pool_backward(const sb_pool_args *args);

/* ---- Norms ----
 *
 * x, y, dy and dx are (batch, channels, places...), with up to three axes of places. scale, shift
 * and their gradients are (channels). Those may be absent, and so may dx. */

typedef struct sb_batch_norm_args {
    size_t struct_size;
    bool training;
    double eps, momentum;
    sb_tensor x, scale, shift;
    sb_tensor running_mean, running_variance; /* training updates them, if they are there */
    sb_tensor mean, rstd; /* training writes them, if they are there; its backward reads them */
    sb_tensor y;
    sb_tensor dy, dx, dscale, dshift;
} sb_batch_norm_args;

/* m and v are a channel's mean and variance in f64, or else the running ones. In f64,
 * r = 1 / sqrt(v + eps) and a = r * scale. Then y = (x - m) * a + shift.
 *
 * In f64, a running value becomes new * momentum + old * (1 - momentum), where a new variance is
 * v * n / (n - 1). A vector of a half type is written by way of f32. */
SB_API sb_status sb_batch_norm(const sb_batch_norm_args *args);

/* d = x - m; dshift = sum(dy); and in f64, dscale = dot(dy, d) * r and k = dscale * r / -n.
 * In training dx = (d * k + dy - dshift / n) * a, and otherwise dx = dy * a. */
SB_API sb_status sb_batch_norm_backward(const sb_batch_norm_args *args);

/* With one group and no places, this is layer norm; and without centring too, RMS norm. */
typedef struct sb_group_norm_args {
    size_t struct_size;
    size_t groups; /* of channels; 0 stands for 1 */
    bool uncentred;
    double eps;
    sb_tensor x, scale, shift;
    sb_tensor mean, rstd; /* (batch, groups): written if they are there, and read by the backward */
    sb_tensor y;
    sb_tensor dy, dx, dscale, dshift;
} sb_group_norm_args;

/* u is a sample's group after sb_layer_norm or sb_rms_norm, with no scale or shift. In f64, it is
 * d * r, with d = x - mean(x) and r = rsqrt(sum(d^2) / n + eps), whose sum and rsqrt are correctly
 * rounded. Then y = u * scale + shift. */
SB_API sb_status sb_group_norm(const sb_group_norm_args *args);

/* u = (x - mean) * rstd; g = dy * scale; dx = (u * (dot(g, u) / -n) + g - mean(g)) * rstd, without
 * the means if it is uncentred. dscale = dot(dy, u) and dshift = sum(dy), in their own types.
 * It serves sb_layer_norm and sb_rms_norm too. */
SB_API sb_status sb_group_norm_backward(const sb_group_norm_args *args);

/* ---- Softmax ---- */

typedef struct sb_softmax_backward_args {
    size_t struct_size;
    bool logarithmic;
    sb_tensor y, dy, dx; /* (rows, n), where y is the result of softmax or log_softmax */
} sb_softmax_backward_args;

/* dx = (dy - dot(dy, y)) * y; or of the logarithm, dx = exp(y) * -sum(dy) + dy. */
SB_API sb_status sb_softmax_backward(const sb_softmax_backward_args *args);

/* ---- Embeddings ---- */

typedef struct sb_embedding_bag_args {
    size_t struct_size;
    sb_tensor table;        /* (rows, features) */
    size_t count;           /* of indices */
    const int64_t *indices; /* rows of the table */
    const int64_t *offsets; /* bags + 1: bag i has the indices from offsets[i] to offsets[i + 1] */
    sb_tensor weights;      /* (count), or absent */
    bool mean;
    bool pads; /* whether an index that equals `padding` is left out */
    int64_t padding;
    sb_tensor y;    /* (bags, features) */
    int64_t *sizes; /* null, or receives the number of rows that each bag took */
} sb_embedding_bag_args;

/* From +0, each row times its weight is added in turn. A mean divides by max(size, 1). */
SB_API sb_status sb_embedding_bag(const sb_embedding_bag_args *args);

/* ---- Optimisers ----
 *
 * The tensors are vectors of one length, and all but the gradient are updated. The gradient g is
 * first negated to maximise, and then gains p * weight_decay unless that is 0. Expressions of the
 * numbers alone are worked out in f64. */

typedef struct sb_adam_args {
    size_t struct_size;
    sb_tensor parameter, gradient, mean, square;
    sb_tensor peak; /* of the squares, for AMSGrad; or absent */
    double rate, beta1, beta2, eps, weight_decay;
    double mean_correction; /* at step t, 1 - beta1^t; or 0 for none */
    double root_correction; /* sqrt(1 - beta2^t); likewise */
    bool decoupled;         /* AdamW: the decay is p = p * (1 - rate * weight_decay) */
    bool maximise;
} sb_adam_args;

/* With w = 1 - beta1, mean = (g - mean) * w + mean if |w| < 1/2, and else (g - mean) * (w - 1) + g.
 * square = g * (1 - beta2) * g + square * beta2. With s the square, or the new peak,
 * p = mean * (-rate / mean_correction) / (sqrt(s) / root_correction + eps) + p. */
SB_API sb_status sb_adam_step(const sb_adam_args *args);

typedef struct sb_sgd_args {
    size_t struct_size;
    sb_tensor parameter, gradient;
    sb_tensor velocity; /* absent without momentum */
    double rate, momentum, dampening, weight_decay;
    bool first; /* the velocity starts as g */
    bool nesterov;
    bool maximise;
} sb_sgd_args;

/* With a velocity, v = g * (1 - dampening) + v * momentum, and g becomes v, or Nesterov's
 * v * momentum + g. Then p = g * -rate + p. */
SB_API sb_status sb_sgd_step(const sb_sgd_args *args);

#ifdef __cplusplus
}
#endif

#endif
