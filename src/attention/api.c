/* The public attention functions, and their argument checks. */
#include "samebits/attention.h"

#include "src/attention/plan.h"
#include "src/base/status.h"
#include "src/rows/arguments.h"

static sb_status check_options(const char *caller, sb_type type, const sb_attention_options *o)
{
    if (type != SB_F32 && type != SB_F16 && type != SB_BF16)
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: the type must be f32, f16 or bf16", caller);
    sb_status status = sbi_check_struct(caller, "options", o, sizeof *o);
    if (status != SB_OK)
        return status;
    if (o->heads != 0 && (o->kv_heads == 0 || o->heads % o->kv_heads != 0))
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: kv_heads = %zu does not divide heads = %zu", caller,
                        o->kv_heads, o->heads);
    if (o->causal != SB_CAUSAL_NONE && o->causal != SB_CAUSAL_START && o->causal != SB_CAUSAL_END)
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: %d is not an sb_causal", caller, (int)o->causal);
    if (o->bias != NULL && o->bias_type != type && o->bias_type != SB_F32)
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: bias_type must be that of q, or SB_F32", caller);
    /* Bounds the packed keys and values, whatever their strides. */
    size_t packed = 0;
    if (o->head_size > SBI_MAX_COUNT || o->value_size > SBI_MAX_COUNT || o->keys > SBI_MAX_COUNT ||
        __builtin_mul_overflow(o->keys, o->head_size + o->value_size, &packed) ||
        packed > SBI_MAX_COUNT)
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: the size of a head overflows", caller);
    return SB_OK;
}

/* Contiguous strides may wrap around here; the check then finds that the size overflows. */
static sbi_array_argument tokens_argument(const char *name, sb_type type, const void *data,
                                          const sb_token_strides *strides, size_t batch,
                                          size_t heads, size_t tokens, size_t features)
{
    sb_token_strides s = {(ptrdiff_t)(heads * tokens * features), (ptrdiff_t)(tokens * features),
                          (ptrdiff_t)features};
    if (strides != NULL)
        s = *strides;
    return (sbi_array_argument){name,
                                data,
                                sb_type_size(type),
                                false,
                                4,
                                {batch, heads, tokens, features},
                                {s.batch, s.head, s.token, 1}};
}

static sbi_array_argument mask_argument(const char *name, size_t element_size, const void *data,
                                        sb_mask_strides s, const sb_attention_options *o)
{
    size_t batch = data != NULL ? o->batch : 0; /* an absent mask is an empty one */
    return (sbi_array_argument){name,
                                data,
                                element_size,
                                false,
                                4,
                                {batch, o->heads, o->queries, o->keys},
                                {s.batch, s.head, s.query, s.key}};
}

static sbi_tokens tokens_of(const sbi_array_argument *array)
{
    static const float nothing = 0;
    if (array->counts[2] == 0 || array->counts[3] == 0)
        return (sbi_tokens){&nothing, {0, 0, 0}};
    return (sbi_tokens){array->data, {array->strides[0], array->strides[1], array->strides[2]}};
}

static sb_status run(const char *caller, sb_type type, const sb_attention_options *o, float scale,
                     const void *q, const sb_token_strides *q_strides, const void *k,
                     const sb_token_strides *k_strides, const void *v,
                     const sb_token_strides *v_strides, void *y, const sb_token_strides *y_strides)
{
    sb_status status = check_options(caller, type, o);
    if (status != SB_OK || o->batch == 0 || o->heads == 0 || o->queries == 0 || o->value_size == 0)
        return status;
    enum { Q, K, V, Y };
    sbi_array_argument arrays[] = {
        tokens_argument("q", type, q, q_strides, o->batch, o->heads, o->queries, o->head_size),
        tokens_argument("k", type, k, k_strides, o->batch, o->kv_heads, o->keys, o->head_size),
        tokens_argument("v", type, v, v_strides, o->batch, o->kv_heads, o->keys, o->value_size),
        tokens_argument("y", type, y, y_strides, o->batch, o->heads, o->queries, o->value_size),
        mask_argument("the mask", 1, o->mask, o->mask_strides, o),
        mask_argument("the bias", sb_type_size(o->bias_type), o->bias, o->bias_strides, o),
    };
    arrays[Y].written = true;
    for (size_t i = 0; i < SBI_COUNT(arrays); i++) {
        status = sbi_check_array_argument(caller, &arrays[i]);
        if (status != SB_OK)
            return status;
    }

    sbi_attention_call call = {type,
                               *o,
                               scale,
                               tokens_of(&arrays[Q]),
                               tokens_of(&arrays[K]),
                               tokens_of(&arrays[V]),
                               tokens_of(&arrays[Y])};
    if (o->keys == 0) {
        call.options.mask = NULL;
        call.options.bias = NULL;
    }
    return sbi_run_attention(caller, &call);
}

sb_status sb_attention(sb_type type, const sb_attention_options *options, float scale,
                       const void *q, const sb_token_strides *q_strides, const void *k,
                       const sb_token_strides *k_strides, const void *v,
                       const sb_token_strides *v_strides, void *y,
                       const sb_token_strides *y_strides)
{
    return run(__func__, type, options, scale, q, q_strides, k, k_strides, v, v_strides, y,
               y_strides);
}

sb_status sb_attention_f32(const sb_attention_options *options, float scale, const float *q,
                           const sb_token_strides *q_strides, const float *k,
                           const sb_token_strides *k_strides, const float *v,
                           const sb_token_strides *v_strides, float *y,
                           const sb_token_strides *y_strides)
{
    return run(__func__, SB_F32, options, scale, q, q_strides, k, k_strides, v, v_strides, y,
               y_strides);
}
