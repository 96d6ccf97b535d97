/* The functions of samebits/attention.h. */
#include "src/attention/plan.h"
#include "src/frame/check.h"

enum { Q, K, V, Y };

typedef struct {
    sb_type type;
    const sb_attention_options *options;
    float scale;
    const void *data[Y + 1];
    const sb_token_strides *strides[Y + 1];
} request;

static sb_status check_options(const char *function, sb_type type, const sb_attention_options *o)
{
    if (type == SB_F64)
        return sbi_refuse(function, "the type must be f32, f16 or bf16");
    if (o->heads != 0 && (o->kv_heads == 0 || o->heads % o->kv_heads != 0))
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: kv_heads = %zu does not divide heads = %zu",
                        function, o->kv_heads, o->heads);
    if (o->causal != SB_CAUSAL_NONE && o->causal != SB_CAUSAL_START && o->causal != SB_CAUSAL_END)
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: %d is not an sb_causal", function, (int)o->causal);
    if (o->bias != NULL && o->bias_type != type && o->bias_type != SB_F32)
        return sbi_refuse(function, "bias_type must be that of q, or SB_F32");
    return sbi_check_type(function, "type", type);
}

/* Contiguous strides may wrap around here; the check then finds that the size overflows. */
SBI_INLINE sbi_array tokens(const char *name, const request *r, int which, size_t batch,
                            size_t heads, size_t count, size_t features)
{
    sb_token_strides s = {(ptrdiff_t)(heads * count * features), (ptrdiff_t)(count * features),
                          (ptrdiff_t)features};
    if (r->strides[which] != NULL)
        s = *r->strides[which];
    sbi_view x = sbi_stacked(sbi_view_of(r->data[which], r->type, s.token, 1), s.batch, s.head);
    return (sbi_array){
        name, which == Y ? SBI_OUTPUT : SBI_INPUT, x, {batch, heads, count, features}};
}

/* An absent mask is an empty one. */
SBI_INLINE sbi_array mask(const char *name, sbi_view x, const sb_attention_options *o)
{
    return (sbi_array){name, SBI_INPUT, x, {x.data ? o->batch : 0, o->heads, o->queries, o->keys}};
}

static sb_status attend(sbi_call *call, void *arguments)
{
    const request *r = arguments;
    sb_attention_options copy;
    const sb_attention_options *o =
        sbi_read_arguments(call->function, "options", r->options,
                           SBI_SIZE_UP_TO(sb_attention_options, bias_type), sizeof copy, &copy);
    if (o == NULL || check_options(call->function, r->type, o) != SB_OK)
        return SB_ERROR_ARGUMENT;
    if (o->batch == 0 || o->heads == 0 || o->queries == 0 || o->value_size == 0)
        return SB_OK;

    sb_mask_strides m = o->mask_strides, b = o->bias_strides;
    const sbi_array x[] = {
        tokens("q", r, Q, o->batch, o->heads, o->queries, o->head_size),
        tokens("k", r, K, o->batch, o->kv_heads, o->keys, o->head_size),
        tokens("v", r, V, o->batch, o->kv_heads, o->keys, o->value_size),
        mask("the mask", sbi_stacked(sbi_integers_at(o->mask, 1, m.query, m.key), m.batch, m.head),
             o),
        mask("the bias",
             sbi_stacked(sbi_view_of(o->bias, o->bias_type, b.query, b.key), b.batch, b.head), o),
        tokens("y", r, Y, o->batch, o->heads, o->queries, o->value_size),
    };
    if (sbi_check_arrays(call->function, SBI_COUNT(x), x) != SB_OK)
        return SB_ERROR_ARGUMENT;
    return sbi_run_attention(call, &(sbi_attention){o, r->scale, x[0].view, x[1].view, x[2].view,
                                                    x[3].view, x[4].view, x[5].view});
}

sb_status sb_attention(sb_type type, const sb_attention_options *options, float scale,
                       const void *q, const sb_token_strides *q_strides, const void *k,
                       const sb_token_strides *k_strides, const void *v,
                       const sb_token_strides *v_strides, void *y,
                       const sb_token_strides *y_strides)
{
    request r = {type, options, scale, {q, k, v, y}, {q_strides, k_strides, v_strides, y_strides}};
    return sbi_run(__func__, attend, &r);
}

sb_status sb_attention_f32(const sb_attention_options *options, float scale, const float *q,
                           const sb_token_strides *q_strides, const float *k,
                           const sb_token_strides *k_strides, const float *v,
                           const sb_token_strides *v_strides, float *y,
                           const sb_token_strides *y_strides)
{
    request r = {
        SB_F32, options, scale, {q, k, v, y}, {q_strides, k_strides, v_strides, y_strides}};
    return sbi_run(__func__, attend, &r);
}
