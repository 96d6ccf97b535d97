/* The functions of samebits/attention.h. */
#include <float.h>

#include "src/attention/plan.h"
#include "src/frame/check.h"

enum { Q, K, V, Y };

typedef struct {
    sb_type type;
    const sb_attention_options *options;
    float scale;
    const void *data[Y + 1];
    const sb_token_strides *strides[Y + 1];
    const sb_attention_backward_args *backward;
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
    if (o->softcap != 0 && !((float)o->softcap > 0 && (float)o->softcap <= FLT_MAX))
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: the softcap %g is not a positive, finite f32",
                        function, o->softcap);
    return sbi_check_type(function, "type", type);
}

/* Null if they are refused. */
static const sb_attention_options *read_options(const char *function, const request *r,
                                                sb_attention_options *copy)
{
    const sb_attention_options *o =
        sbi_read_arguments(function, "options", r->options,
                           SBI_SIZE_UP_TO(sb_attention_options, bias_type), sizeof *copy, copy);
    return o != NULL && check_options(function, r->type, o) == SB_OK ? o : NULL;
}

/* An array shaped like q, k, v or y. Contiguous strides may wrap around here; the check then finds
 * that the size overflows. */
SBI_INLINE sbi_array tokens(const char *name, sbi_role role, int like, sb_type type,
                            const sb_attention_options *o, const void *data,
                            const sb_token_strides *strides)
{
    size_t heads = like == K || like == V ? o->kv_heads : o->heads;
    size_t count = like == K || like == V ? o->keys : o->queries;
    size_t features = like <= K ? o->head_size : o->value_size;
    sb_token_strides s = {(ptrdiff_t)(heads * count * features), (ptrdiff_t)(count * features),
                          (ptrdiff_t)features};
    if (strides != NULL)
        s = *strides;
    sbi_view x = sbi_stacked(sbi_view_of(data, type, s.token, 1), s.batch, s.head);
    return (sbi_array){name, role, x, {o->batch, heads, count, features}};
}

/* An entry for each score. An absent array is an empty one. */
SBI_INLINE sbi_array entries(const char *name, sbi_role role, sbi_view x, sb_mask_strides s,
                             const sb_attention_options *o)
{
    if (x.data != NULL)
        x = (sbi_view){x.data, x.type, x.size, s.batch, s.head, s.query, s.key};
    return (sbi_array){name, role, x, {x.data ? o->batch : 0, o->heads, o->queries, o->keys}};
}

enum { INPUTS = 5 };

/* Lists the inputs that both passes have, and then y. */
SBI_INLINE sbi_attention describe(const request *r, const sb_attention_options *o,
                                  const char *y_name, sbi_role y_role, sbi_array *x)
{
    x[0] = tokens("q", SBI_INPUT, Q, r->type, o, r->data[Q], r->strides[Q]);
    x[1] = tokens("k", SBI_INPUT, K, r->type, o, r->data[K], r->strides[K]);
    x[2] = tokens("v", SBI_INPUT, V, r->type, o, r->data[V], r->strides[V]);
    x[3] = entries("the mask", SBI_INPUT, sbi_integers_at(o->mask, 1, 0, 0), o->mask_strides, o);
    x[4] = entries("the bias", SBI_INPUT, sbi_view_of(o->bias, o->bias_type, 0, 0), o->bias_strides,
                   o);
    x[INPUTS] = tokens(y_name, y_role, Y, r->type, o, r->data[Y], r->strides[Y]);
    return (sbi_attention){o,         r->scale,  (float)o->softcap, x[0].view,     x[1].view,
                           x[2].view, x[3].view, x[4].view,         x[INPUTS].view};
}

static sb_status attend(sbi_call *call, void *arguments)
{
    sb_attention_options copy;
    const sb_attention_options *o = read_options(call->function, arguments, &copy);
    if (o == NULL)
        return SB_ERROR_ARGUMENT;
    if (o->batch == 0 || o->heads == 0 || o->queries == 0 || o->value_size == 0)
        return SB_OK;
    sbi_array x[INPUTS + 1];
    const sbi_attention a = describe(arguments, o, "y", SBI_OUTPUT, x);
    if (sbi_check_arrays(call->function, SBI_COUNT(x), x) != SB_OK)
        return SB_ERROR_ARGUMENT;
    return sbi_run_attention(call, &a);
}

static bool is_empty(const sbi_array *x)
{
    return x->shape[0] == 0 || x->shape[1] == 0 || x->shape[2] == 0 || x->shape[3] == 0;
}

static sb_status differentiate(sbi_call *call, void *arguments)
{
    const request *r = arguments;
    const sb_attention_backward_args *g = r->backward;
    sb_attention_options copy;
    const sb_attention_options *o = read_options(call->function, r, &copy);
    if (o == NULL)
        return SB_ERROR_ARGUMENT;
    const sbi_array d[] = {
        tokens("dq", SBI_OUTPUT, Q, r->type, o, g->dq, g->dq_strides),
        tokens("dk", SBI_OUTPUT, K, r->type, o, g->dk, g->dk_strides),
        tokens("dv", SBI_OUTPUT, V, r->type, o, g->dv, g->dv_strides),
        entries("dbias", SBI_OUTPUT, sbi_view_of(g->dbias, SB_F32, 0, 0), g->dbias_strides, o),
    };
    if (sbi_check_arrays(call->function, SBI_COUNT(d), d) != SB_OK)
        return SB_ERROR_ARGUMENT;

    /* All ten are more than one check takes. */
    sbi_array x[INPUTS + 2];
    const sbi_attention a = describe(r, o, "dy", SBI_INPUT, x);
    bool writes = false;
    for (size_t i = 0; i < SBI_COUNT(d); i++) {
        if (is_empty(&d[i]))
            continue;
        writes = true;
        x[INPUTS + 1] = d[i];
        if (sbi_check_arrays(call->function, SBI_COUNT(x), x) != SB_OK)
            return SB_ERROR_ARGUMENT;
    }
    const sbi_attention_gradients views = {d[0].view, d[1].view, d[2].view, d[3].view};
    return writes ? sbi_run_attention_backward(call, &a, &views) : SB_OK;
}

sb_status sb_attention(sb_type type, const sb_attention_options *options, float scale,
                       const void *q, const sb_token_strides *q_strides, const void *k,
                       const sb_token_strides *k_strides, const void *v,
                       const sb_token_strides *v_strides, void *y,
                       const sb_token_strides *y_strides)
{
    request r = {type, options, scale, {q, k, v, y}, {q_strides, k_strides, v_strides, y_strides},
                 NULL};
    return sbi_run(__func__, attend, &r);
}

sb_status sb_attention_f32(const sb_attention_options *options, float scale, const float *q,
                           const sb_token_strides *q_strides, const float *k,
                           const sb_token_strides *k_strides, const float *v,
                           const sb_token_strides *v_strides, float *y,
                           const sb_token_strides *y_strides)
{
    request r = {SB_F32, options, scale, {q, k, v, y}, {q_strides, k_strides, v_strides, y_strides},
                 NULL};
    return sbi_run(__func__, attend, &r);
}

sb_status sb_attention_backward(sb_type type, const sb_attention_options *options, float scale,
                                const sb_attention_backward_args *args)
{
    sb_attention_backward_args copy;
    args = sbi_read_arguments(__func__, "args", args,
                              SBI_SIZE_UP_TO(sb_attention_backward_args, dbias_strides),
                              sizeof copy, &copy);
    if (args == NULL)
        return SB_ERROR_ARGUMENT;
    request r = {type,
                 options,
                 scale,
                 {args->q, args->k, args->v, args->dy},
                 {args->q_strides, args->k_strides, args->v_strides, args->dy_strides},
                 args};
    return sbi_run(__func__, differentiate, &r);
}
