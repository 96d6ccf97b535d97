/* Scaled dot-product attention. Include <samebits.h>, not this file.
 *
 * A recipe (docs/attention.md). For each query, over the keys that are not masked:
 *
 *     s = scale * (q . k) + bias      the product by the gemm recipe; * and + each round
 *     p = softmax(s)                  the softmax recipe
 *     y = p . v                       the gemm recipe, in the order of the keys
 *
 * With a softcap, softcap * tanh(scale * (q . k) / softcap) takes the place of scale * (q . k).
 *
 * So one query against a cache has the bits of its row in the full pass, in any batch and with any
 * masked padding. What masked keys and values hold, NaN included, changes nothing. A query whose
 * keys are all masked, or whose scores are all -inf, gives +0.
 */
#ifndef SAMEBITS_ATTENTION_H
#define SAMEBITS_ATTENTION_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Which keys j query i may see. The two alignments agree when queries == keys. */
typedef enum sb_causal {
    SB_CAUSAL_NONE = 0,  /* all */
    SB_CAUSAL_START = 1, /* j <= i: the first query is the first token, as PyTorch's is_causal */
    SB_CAUSAL_END = 2    /* j <= i + keys - queries: the queries are the last tokens of a cache */
} sb_causal;

/* Feature f of a token is at x[b * batch + h * head + t * token + f]. An input's stride may be 0.
 */
typedef struct sb_token_strides {
    ptrdiff_t batch, head, token;
} sb_token_strides;

/* An entry is at mask[b * batch + h * head + i * query + j * key], where h counts query heads.
 * A stride of 0 broadcasts. */
typedef struct sb_mask_strides {
    ptrdiff_t batch, head, query, key;
} sb_mask_strides;

/* Members may be added at the end. Set `struct_size` to sizeof(sb_attention_options) and every
 * count, and leave what you do not need zero. */
typedef struct sb_attention_options {
    size_t struct_size;
    size_t batch;
    size_t heads;      /* of q and y */
    size_t kv_heads;   /* of k and v: divides heads, and head h uses h / (heads / kv_heads) */
    size_t queries;    /* tokens of q and y */
    size_t keys;       /* tokens of k and v */
    size_t head_size;  /* features of q and k */
    size_t value_size; /* features of v and y */

    /* A key is masked if any of these three says so. */
    sb_causal causal;
    const uint8_t *mask; /* null, or one byte an entry: 0 masks the key */
    sb_mask_strides mask_strides;
    const void
        *bias; /* null, or added to the scores: -inf masks the key, and no finite value does */
    sb_mask_strides bias_strides;
    sb_type bias_type; /* if there is a bias: the type of q, or SB_F32 */

    double softcap; /* 0 for none; or else rounded to f32, where it must be positive and finite */
} sb_attention_options;

/* Recipe. The usual scale is 1 / sqrt(head_size). Null strides mean a contiguous array,
 * [batch][head][token][feature]. y must not overlap an input. Scratch memory is linear in `keys`.
 * Fails on a bad option, a null array, outputs that overlap each other, sizes that overflow, and
 * lack of memory. */
SB_API sb_status sb_attention_f32(const sb_attention_options *options, float scale, const float *q,
                                  const sb_token_strides *q_strides, const float *k,
                                  const sb_token_strides *k_strides, const float *v,
                                  const sb_token_strides *v_strides, float *y,
                                  const sb_token_strides *y_strides);

/* Recipe. The same for f32, f16 or bf16; the last two are widened, and rounded once at the end. */
SB_API sb_status sb_attention(sb_type type, const sb_attention_options *options, float scale,
                              const void *q, const sb_token_strides *q_strides, const void *k,
                              const sb_token_strides *k_strides, const void *v,
                              const sb_token_strides *v_strides, void *y,
                              const sb_token_strides *y_strides);

/* The arrays of a backward pass. Each gradient has the shape and type of its namesake, and null
 * strides mean a contiguous array. Members may be added at the end. */
typedef struct sb_attention_backward_args {
    size_t struct_size; /* sizeof(sb_attention_backward_args) */
    const void *q, *k, *v, *dy;
    void *dq, *dk, *dv;
    const sb_token_strides *q_strides, *k_strides, *v_strides, *dy_strides;
    const sb_token_strides *dq_strides, *dk_strides, *dv_strides;

    /* Null, or the gradient of each entry of the bias, in f32 and not summed over any broadcast. */
    float *dbias;
    sb_mask_strides dbias_strides;
} sb_attention_backward_args;

/* Recipe. The gradients of sb_attention() with this type, options and scale, from that of y. It
 * needs nothing from the forward pass, and scratch memory is linear in `keys`. What masked keys and
 * values hold changes nothing. No output may overlap another array. Fails like sb_attention(). */
SB_API sb_status sb_attention_backward(sb_type type, const sb_attention_options *options,
                                       float scale, const sb_attention_backward_args *args);

#ifdef __cplusplus
}
#endif

#endif
