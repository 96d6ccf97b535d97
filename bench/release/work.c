#include "work.h"

#include "call.h"

static const sb_stream STREAM = {{1, 2, 3}};

/* ---- Element-wise, on n elements ---- */

static sb_status direct(const call *c)
{
    call_contiguous(c->kernel, c->work.n, c->x, c->w, c->y);
    return SB_OK;
}

/* Both strides are k. */
static sb_status apply(const call *c)
{
    ptrdiff_t stride = (ptrdiff_t)c->work.k;
    return c->sb.apply(c->kernel, c->work.n, c->x, stride, c->y, stride);
}

/* ---- Reductions of n elements ---- */

static sb_status sum(const call *c)
{
    if (c->work.type == SB_F64)
        (void)c->sb.sum_f64(c->work.n, c->x);
    else
        (void)c->sb.sum_f32(c->work.n, c->x);
    return SB_OK;
}

static sb_status dot(const call *c)
{
    if (c->work.type == SB_F64)
        (void)c->sb.dot_f64(c->work.n, c->x, c->w);
    else
        (void)c->sb.dot_f32(c->work.n, c->x, c->w);
    return SB_OK;
}

/* Over the middle axis of a contiguous m x n x k array. */
static sb_status reduce(const call *c)
{
    const work *w = &c->work;
    ptrdiff_t inner = (ptrdiff_t)w->k;
    ptrdiff_t sheet = (ptrdiff_t)w->n * inner;
    sb_reduce_args args = {
        .struct_size = sizeof args,
        .operation = w->operation,
        .type = w->type,
        .result_type = w->type,
        .outer = w->m,
        .n = w->n,
        .inner = w->k,
        .x = c->x,
        .x_strides = {sheet, inner, 1},
        .result = c->y,
        .result_strides = {w->operation == SB_CUMSUM ? sheet : inner, inner, 1},
    };
    return c->sb.reduce(&args);
}

/* ---- m rows of n elements ---- */

static sb_status softmax_f32(const call *c)
{
    ptrdiff_t row = (ptrdiff_t)c->work.n;
    return c->sb.softmax_f32(c->work.m, c->work.n, c->x, row, c->y, row);
}

static sb_status softmax(const call *c)
{
    ptrdiff_t row = (ptrdiff_t)c->work.n;
    return c->sb.softmax(c->work.type, c->work.m, c->work.n, c->x, row, 1, c->y, row, 1);
}

static sb_status softmax_down(const call *c)
{
    ptrdiff_t step = (ptrdiff_t)c->work.m;
    return c->sb.softmax(c->work.type, c->work.m, c->work.n, c->x, 1, step, c->y, 1, step);
}

static sb_status log_softmax(const call *c)
{
    ptrdiff_t row = (ptrdiff_t)c->work.n;
    return c->sb.log_softmax(c->work.type, c->work.m, c->work.n, c->x, row, 1, c->y, row, 1);
}

static sb_status layer_norm_f32(const call *c)
{
    ptrdiff_t row = (ptrdiff_t)c->work.n;
    return c->sb.layer_norm_f32(c->work.m, c->work.n, c->x, row, c->w, c->w, 1e-5F, c->y, row);
}

static sb_status normalise(const call *c, __typeof__(sb_layer_norm) *norm, const void *shift)
{
    ptrdiff_t row = (ptrdiff_t)c->work.n;
    sb_norm_options options = {.struct_size = sizeof options,
                               .eps = 1e-5F,
                               .parameter_type = c->work.type,
                               .scale = c->w,
                               .shift = shift};
    return norm(c->work.type, c->work.m, c->work.n, c->x, row, 1, &options, c->y, row, 1);
}

static sb_status layer_norm(const call *c)
{
    return normalise(c, c->sb.layer_norm, c->w);
}

static sb_status rms_norm(const call *c)
{
    return normalise(c, c->sb.rms_norm, NULL);
}

/* Causal: m queries and n keys, in k heads of 8 k features. */
static sb_status attention(const call *c)
{
    const work *w = &c->work;
    sb_attention_options options = {.struct_size = sizeof options,
                                    .batch = 1,
                                    .heads = w->k,
                                    .kv_heads = w->k,
                                    .queries = w->m,
                                    .keys = w->n,
                                    .head_size = 8 * w->k,
                                    .value_size = 8 * w->k,
                                    .causal = SB_CAUSAL_END};
    return c->sb.attention(w->type, &options, 0.5F, c->x, NULL, c->w, NULL, c->x, NULL, c->y, NULL);
}

/* ---- Products of m x k and k x n ---- */

static sb_status typed_gemm(const call *c)
{
    const work *w = &c->work;
    ptrdiff_t n = (ptrdiff_t)w->n;
    ptrdiff_t k = (ptrdiff_t)w->k;
    if (w->type == SB_F64)
        return c->sb.gemm_f64(SB_NO_TRANSPOSE, SB_NO_TRANSPOSE, w->m, w->n, w->k, 1, c->x, k, c->w,
                              n, 0, c->y, n);
    return c->sb.gemm_f32(SB_NO_TRANSPOSE, SB_NO_TRANSPOSE, w->m, w->n, w->k, 1, c->x, k, c->w, n,
                          0, c->y, n);
}

static sb_status gemm(const call *c)
{
    const work *w = &c->work;
    sb_gemm_args args = {
        .struct_size = sizeof args,
        .type = w->type,
        .batch = 1,
        .m = w->m,
        .n = w->n,
        .k = w->k,
        .alpha = 1,
        .a = c->x,
        .a_strides = {0, (ptrdiff_t)w->k, 1},
        .b = c->w,
        .b_strides = {0, (ptrdiff_t)w->n, 1},
        .y = c->y,
        .y_strides = {0, (ptrdiff_t)w->n, 1},
    };
    return c->sb.gemm(&args);
}

static sb_status linear(const call *c)
{
    const work *w = &c->work;
    ptrdiff_t k = (ptrdiff_t)w->k;
    return c->sb.linear_f32(w->m, w->n, w->k, c->x, k, c->w, k, c->w, c->y, (ptrdiff_t)w->n);
}

/* ---- n random elements ---- */

static sb_status bits(const call *c)
{
    return c->sb.random_bits(c->work.n, STREAM, 0, c->y);
}

static sb_status uniform(const call *c)
{
    return c->sb.random_uniform(c->work.type, c->work.n, STREAM, 0, 0, 1, c->y);
}

static sb_status normal_f32(const call *c)
{
    return c->sb.random_normal_f32(c->work.n, STREAM, 0, 0, 1, c->y);
}

static sb_status normal(const call *c)
{
    return c->sb.random_normal(c->work.type, c->work.n, STREAM, 0, 0, 1, c->y);
}

static sb_status truncated(const call *c)
{
    return c->sb.random_truncated_normal(c->work.type, c->work.n, STREAM, 0, 0, 1, -2, 2, c->y);
}

static sb_status dropout(const call *c)
{
    return c->sb.dropout(c->work.type, c->work.n, STREAM, 0, 0.1, true, c->x, c->y, NULL);
}

/* ---- Two layers of width k, over m sequences of n steps ---- */

static sb_status recur(const call *c, __typeof__(sb_lstm_f32) *cell)
{
    const work *w = &c->work;
    const float *p = c->w;
    size_t matrix = 4 * w->k * w->k;
    const sb_rnn_weights weights[] = {{p, p + matrix, p, p},
                                      {p + 2 * matrix, p + 3 * matrix, p, p}};
    sb_rnn network = {.struct_size = sizeof network,
                      .input_size = w->k,
                      .hidden_size = w->k,
                      .layers = 2,
                      .weights = weights};
    sb_rnn_pass pass = {
        .struct_size = sizeof pass, .steps = w->n, .batch = w->m, .x = c->x, .y = c->y};
    return cell(&network, &pass);
}

static sb_status lstm(const call *c)
{
    return recur(c, c->sb.lstm_f32);
}

static sb_status gru(const call *c)
{
    return recur(c, c->sb.gru_f32);
}

const work SHORT_WORK[] = {
    {"exp_f32", direct, SB_F32, .n = 1, .kernel = "exp_f32"},
    {"exp_f32", direct, SB_F32, .n = 4, .kernel = "exp_f32"},
    {"exp_f32", direct, SB_F32, .n = 16, .kernel = "exp_f32"},
    {"exp_f32", direct, SB_F32, .n = 100, .kernel = "exp_f32"},
    {"tanh_fast_f32", direct, SB_F32, .n = 1, .kernel = "tanh_fast_f32"},
    {"tanh_fast_f32", direct, SB_F32, .n = 16, .kernel = "tanh_fast_f32"},
    {"exp_f64", direct, SB_F64, .n = 1, .kernel = "exp_f64"},
    {"exp_f64", direct, SB_F64, .n = 16, .kernel = "exp_f64"},
    {"sigmoid_bf16", direct, SB_BF16, .n = 16, .kernel = "sigmoid_bf16"},
    {"hypot_f32", direct, SB_F32, .n = 16, .kernel = "hypot_f32"},
    {"apply", apply, SB_F32, .n = 16, .k = 1, .kernel = "exp_f32"},
    {"apply_strided", apply, SB_F32, .n = 16, .k = 3, .kernel = "exp_f32"},
    {"sum_f32", sum, SB_F32, .n = 16},
    {"sum_f32", sum, SB_F32, .n = 100},
    {"sum_f64", sum, SB_F64, .n = 16},
    {"sum_f64", sum, SB_F64, .n = 100},
    {"dot_f32", dot, SB_F32, .n = 16},
    {"dot_f32", dot, SB_F32, .n = 100},
    {"dot_f64", dot, SB_F64, .n = 16},
    {"dot_f64", dot, SB_F64, .n = 100},
    {"reduce_sum", reduce, SB_F32, 1, 16, 1, .operation = SB_SUM},
    {"reduce_max", reduce, SB_F32, 1, 16, 1, .operation = SB_MAX},
    {"reduce_sum", reduce, SB_F32, 2, 4, 3, .operation = SB_SUM},
    {"row_sums", reduce, SB_F32, 1000, 4, 1, .operation = SB_SUM},
    {"column_sums", reduce, SB_F32, 1, 1000, 4, .operation = SB_SUM},
    {"softmax_f32", softmax_f32, SB_F32, 1, .n = 16},
    {"softmax_f32", softmax_f32, SB_F32, 1, .n = 100},
    {"layer_norm_f32", layer_norm_f32, SB_F32, 1, .n = 16},
    {"layer_norm", layer_norm, SB_F32, 1, .n = 100},
    {"attention", attention, SB_F32, 4, 4, .k = 1},
    {"gemm_f32", typed_gemm, SB_F32, 4, 4, .k = 4},
    {"gemm_f64", typed_gemm, SB_F64, 4, 4, .k = 4},
    {"gemm", gemm, SB_F32, 4, 4, .k = 4},
    {"normal_f32", normal_f32, SB_F32, .n = 16},
    {"dropout", dropout, SB_F32, .n = 16},
    {"lstm", lstm, SB_F32, 1, 2, .k = 4},
    {0},
};

enum { MANY = 1 << 20 };

const work LARGE_WORK[] = {
    {"exp_f32", direct, SB_F32, .n = MANY, .kernel = "exp_f32"},
    {"gelu_f32", direct, SB_F32, .n = MANY, .kernel = "gelu_f32"},
    {"atan2_f32", direct, SB_F32, .n = MANY, .kernel = "atan2_f32"},
    {"tanh_fast_f32", direct, SB_F32, .n = MANY, .kernel = "tanh_fast_f32"},
    {"exp_f64", direct, SB_F64, .n = MANY, .kernel = "exp_f64"},
    {"tanh_f64", direct, SB_F64, .n = MANY, .kernel = "tanh_f64"},
    {"sigmoid_f64", direct, SB_F64, .n = MANY, .kernel = "sigmoid_f64"},
    {"expm1_f64", direct, SB_F64, .n = MANY, .kernel = "expm1_f64"},
    {"tanh_f16", direct, SB_F16, .n = MANY, .kernel = "tanh_f16"},
    {"sigmoid_bf16", direct, SB_BF16, .n = MANY, .kernel = "sigmoid_bf16"},
    {"apply_strided", apply, SB_F32, .n = MANY, .k = 3, .kernel = "exp_f32"},
    {"f32_to_bf16", direct, SB_F32, .n = MANY, .kernel = "f32_to_bf16"},
    {"f16_to_f32", direct, SB_F16, .n = MANY, .kernel = "f16_to_f32"},
    {"f64_to_f16", direct, SB_F64, .n = MANY, .kernel = "f64_to_f16"},
    {"sum_f32", sum, SB_F32, .n = MANY},
    {"sum_f64", sum, SB_F64, .n = MANY},
    {"dot_f32", dot, SB_F32, .n = MANY},
    {"row_sums", reduce, SB_F32, 1024, 1024, 1, .operation = SB_SUM},
    {"row_sums", reduce, SB_BF16, 1024, 1024, 1, .operation = SB_SUM},
    {"column_sums", reduce, SB_F32, 1, 1024, 1024, .operation = SB_SUM},
    {"variance", reduce, SB_F32, 1024, 1024, 1, .operation = SB_VARIANCE},
    {"cumsum", reduce, SB_F32, 1, MANY, 1, .operation = SB_CUMSUM},
    {"argmax", reduce, SB_F32, 1, MANY, 1, .operation = SB_ARGMAX},
    {"softmax", softmax, SB_F32, 1024, .n = 1000},
    {"softmax", softmax, SB_F32, 16384, .n = 20},
    {"softmax", softmax, SB_F32, 8, .n = 50257},
    {"softmax", softmax, SB_F64, 256, .n = 1000},
    {"softmax", softmax, SB_BF16, 1024, .n = 1000},
    {"softmax_strided", softmax_down, SB_F32, 1000, .n = 1000},
    {"log_softmax", log_softmax, SB_F32, 1024, .n = 1000},
    {"layer_norm", layer_norm, SB_F32, 1024, .n = 768},
    {"layer_norm", layer_norm, SB_BF16, 1024, .n = 768},
    {"rms_norm", rms_norm, SB_F32, 1024, .n = 768},
    {"attention", attention, SB_F32, 512, 512, .k = 8},
    {"attention", attention, SB_BF16, 512, 512, .k = 8},
    {"attention", attention, SB_F32, 1, 2048, .k = 8},
    {"gemm_f32", typed_gemm, SB_F32, 1024, 1024, .k = 1024},
    {"gemm_f64", typed_gemm, SB_F64, 1024, 1024, .k = 1024},
    {"gemm", gemm, SB_BF16, 512, 512, .k = 512},
    {"linear", linear, SB_F32, 1, 3072, .k = 768},
    {"random_bits", bits, SB_F32, .n = MANY},
    {"uniform", uniform, SB_F32, .n = MANY},
    {"normal", normal, SB_F32, .n = MANY},
    {"normal", normal, SB_F64, .n = MANY},
    {"normal", normal, SB_BF16, .n = MANY},
    {"truncated_normal", truncated, SB_F32, .n = MANY / 8},
    {"dropout", dropout, SB_F32, .n = MANY},
    {"dropout", dropout, SB_BF16, .n = MANY},
    {"lstm", lstm, SB_F32, 32, 16, .k = 256},
    {"lstm", lstm, SB_F32, 1, 64, .k = 256},
    {"gru", gru, SB_F32, 32, 16, .k = 256},
    {0},
};
