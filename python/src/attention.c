/* Attention and its gradients. _core.pyi gives the shapes. */
#include "binding.h"

enum { Q, K, V, Y, ARRAYS };

typedef struct {
    array_view x[ARRAYS], mask, bias;
    sb_token_strides strides[ARRAYS];
    float scale;
    int causal;
    double softcap;
    sb_attention_options options;
} request;

/* Whether the view has this shape and type, and the features of each token are contiguous. */
static bool holds_tokens(const array_view *view, sb_type type, const size_t *shape,
                         sb_token_strides *strides)
{
    *strides = (sb_token_strides){view->strides[0], view->strides[1], view->strides[2]};
    return sbi_has_shape(view, 4, shape) && sbi_holds(view, type) &&
           (view->strides[3] == 1 || shape[3] == 1 || sbi_element_count(view) == 0);
}

static sb_mask_strides mask_strides(const array_view *view)
{
    return (sb_mask_strides){view->strides[0], view->strides[1], view->strides[2],
                             view->strides[3]};
}

/* Fills in the options and strides, and returns whether the arrays fit together. */
static bool complete(request *r)
{
    const array_view *x = r->x;
    sb_attention_options o = {.struct_size = sizeof o,
                              .batch = x[Q].shape[0],
                              .heads = x[Q].shape[1],
                              .kv_heads = x[K].shape[1],
                              .queries = x[Q].shape[2],
                              .keys = x[K].shape[2],
                              .head_size = x[Q].shape[3],
                              .value_size = x[V].shape[3],
                              .causal = (sb_causal)r->causal,
                              .mask = r->mask.data,
                              .mask_strides = mask_strides(&r->mask),
                              .bias = r->bias.data,
                              .bias_strides = mask_strides(&r->bias),
                              .bias_type = r->bias.type,
                              .softcap = r->softcap};
    r->options = o;
    const size_t shapes[ARRAYS][4] = {{o.batch, o.heads, o.queries, o.head_size},
                                      {o.batch, o.kv_heads, o.keys, o.head_size},
                                      {o.batch, o.kv_heads, o.keys, o.value_size},
                                      {o.batch, o.heads, o.queries, o.value_size}};
    for (int i = Q; i < ARRAYS; i++)
        if (!holds_tokens(&x[i], x[Q].type, shapes[i], &r->strides[i]))
            return false;
    const size_t scores[] = {o.batch, o.heads, o.queries, o.keys};
    return sbi_has_shape(&r->mask, 4, scores) &&
           (r->mask.data == NULL || r->mask.numpy_type == NPY_BOOL) &&
           sbi_has_shape(&r->bias, 4, scores) && sbi_holds(&r->bias, r->bias.type);
}

static PyObject *attention(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    request r = {0};
    array_view *x = r.x;
    if (!PyArg_ParseTuple(arguments, "O&O&O&O&O&iO&O&|d", sbi_parse_input, &x[Q], sbi_parse_input,
                          &x[K], sbi_parse_input, &x[V], sbi_parse_output, &x[Y], sbi_parse_float,
                          &r.scale, &r.causal, sbi_parse_optional_input, &r.mask,
                          sbi_parse_optional_input, &r.bias, &r.softcap))
        return NULL;
    if (!complete(&r))
        return sbi_mismatch("attention");
    RETURN_WITHOUT_GIL(sb_attention(x[Q].type, &r.options, r.scale, x[Q].data, &r.strides[Q],
                                    x[K].data, &r.strides[K], x[V].data, &r.strides[V], x[Y].data,
                                    &r.strides[Y]));
}

static PyObject *attention_backward(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    request r = {0};
    array_view *x = r.x, d[Y], dbias;
    if (!PyArg_ParseTuple(arguments, "O&O&O&O&O&iO&O&dO&O&O&O&", sbi_parse_input, &x[Q],
                          sbi_parse_input, &x[K], sbi_parse_input, &x[V], sbi_parse_input, &x[Y],
                          sbi_parse_float, &r.scale, &r.causal, sbi_parse_optional_input, &r.mask,
                          sbi_parse_optional_input, &r.bias, &r.softcap, sbi_parse_output, &d[Q],
                          sbi_parse_output, &d[K], sbi_parse_output, &d[V],
                          sbi_parse_optional_output, &dbias))
        return NULL;
    const size_t scores[] = {x[Q].shape[0], x[Q].shape[1], x[Q].shape[2], x[K].shape[2]};
    sb_token_strides strides[Y];
    bool fit = complete(&r) && sbi_has_shape(&dbias, 4, scores) && sbi_holds(&dbias, SB_F32);
    for (int i = Q; i < Y; i++)
        fit = fit && holds_tokens(&d[i], x[Q].type, x[i].shape, &strides[i]);
    if (!fit)
        return sbi_mismatch("attention_backward");
    const sb_attention_backward_args args = {
        sizeof args, x[Q].data,   x[K].data,     x[V].data,     x[Y].data,           d[Q].data,
        d[K].data,   d[V].data,   &r.strides[Q], &r.strides[K], &r.strides[V],       &r.strides[Y],
        &strides[Q], &strides[K], &strides[V],   dbias.data,    mask_strides(&dbias)};
    RETURN_WITHOUT_GIL(sb_attention_backward(x[Q].type, &r.options, r.scale, &args));
}

PyMethodDef sbi_attention_methods[] = {
    {"attention", attention, METH_VARARGS, NULL},
    {"attention_backward", attention_backward, METH_VARARGS, NULL},
    {0},
};
