/* The row recipes and attention in the command. See ../family.h. */
#include "command/family.h"

#include <math.h>

typedef enum { SOFTMAX, LOG_SOFTMAX, LOGSUMEXP, LAYER_NORM, RMS_NORM } recipe;
static const recipe RECIPES[] = {SOFTMAX, LOG_SOFTMAX, LOGSUMEXP, LAYER_NORM, RMS_NORM};

/* x has any strides, and y is dense. */
typedef struct {
    recipe which;
    sb_type type;
    size_t rows;
    size_t n;
    char *x;
    ptrdiff_t row_stride;
    ptrdiff_t stride;
    char *y;
    sb_norm_options options;
    sb_status status;
} row_call;

static size_t width(const row_call *c)
{
    return c->which == LOGSUMEXP ? 1 : c->n;
}

static void run_rows(void *context)
{
    row_call *c = context;
    ptrdiff_t n = (ptrdiff_t)c->n;
    if (c->which == LOGSUMEXP)
        c->status = sb_logsumexp(c->type, c->rows, c->n, c->x, c->row_stride, c->stride, c->y, 1);
    else if (c->which < LOGSUMEXP)
        c->status = (c->which == SOFTMAX ? sb_softmax : sb_log_softmax)(
            c->type, c->rows, c->n, c->x, c->row_stride, c->stride, c->y, n, 1);
    else
        c->status = (c->which == LAYER_NORM ? sb_layer_norm : sb_rms_norm)(
            c->type, c->rows, c->n, c->x, c->row_stride, c->stride, &c->options, c->y, n, 1);
}

/* Runs the call into a new y. */
static char *result_of(probe *p, row_call c)
{
    c.y = probe_alloc(p, c.rows * width(&c), sb_type_size(c.type));
    run_rows(&c);
    probe_ok(p, c.status);
    return c.y;
}

static row_call new_rows(probe *p, const array_kernel *kernel, input_kind kind, size_t rows,
                         size_t n)
{
    row_call c = {.which = *(const recipe *)kernel->data,
                  .type = kernel->type,
                  .rows = rows,
                  .n = n,
                  .row_stride = (ptrdiff_t)n,
                  .stride = 1};
    c.x = probe_inputs(p, c.type, kind, rows * n);
    c.options =
        (sb_norm_options){.struct_size = sizeof c.options, .eps = 1e-5F, .parameter_type = c.type};
    if (c.which >= LAYER_NORM)
        c.options.scale = probe_inputs(p, c.type, INPUT_UNIT, n);
    if (c.which == LAYER_NORM)
        c.options.shift = probe_inputs(p, c.type, INPUT_UNIT, n);
    return c;
}

/* The first row, among entries masked with -inf and the most negative number. */
static void check_padding(probe *p, row_call c, const char *expected)
{
    size_t size = sb_type_size(c.type);
    size_t n = c.n;
    size_t before = probe_below(p, 40);
    element_format format = element_format_of(c.type);
    c.rows = 1;
    c.n += before + probe_below(p, 40);
    char *padded = probe_alloc(p, c.n, size);
    for (size_t i = 0; i < c.n; i++)
        element_store(size, padded, i, format.sign | (format.infinity - i % 2));
    memcpy(padded + before * size, c.x, n * size);
    c.x = padded;
    bool reduces = c.which == LOGSUMEXP;
    probe_compare(p, "padding", c.type, reduces ? 1 : n, expected,
                  result_of(p, c) + (reduces ? 0 : before * size),
                  "%zu entries at offset %zu of %zu", n, before, c.n);
}

static void sweep_rows(probe *p, const array_kernel *kernel)
{
    enum { ROWS = 3 };
    size_t size = sb_type_size(kernel->type);
    for (size_t n = 1; n != 0; n = probe_next_length(p, n)) {
        const row_call c = new_rows(p, kernel, INPUT_ORDINARY, ROWS, n);
        input_fill(probe_rng(p), c.type, INPUT_ANY, n, c.x + n * size);
        const char *expected = result_of(p, c);

        row_call alone = c;
        alone.rows = 1;
        alone.x += (ROWS - 1) * n * size;
        probe_compare(p, "batch", c.type, width(&c), expected + (ROWS - 1) * width(&c) * size,
                      result_of(p, alone), "a row of %zu alone", n);

        row_call by_columns = c;
        by_columns.x = probe_alloc(p, ROWS * n, size);
        by_columns.row_stride = 1;
        by_columns.stride = ROWS;
        for (size_t i = 0; i < ROWS * n; i++)
            element_store(size, by_columns.x, i % n * ROWS + i / n, element_load(size, c.x, i));
        probe_compare(p, "layout", c.type, ROWS * width(&c), expected, result_of(p, by_columns),
                      "columns of %zu", n);

        if (c.which < LAYER_NORM)
            check_padding(p, c, expected);
    }
}

static void record_rows(probe *p, const array_kernel *kernel)
{
    static const struct {
        input_kind kind;
        size_t rows, n;
    } cases[] = {{INPUT_ANY, 200, 3},
                 {INPUT_FINITE, 20, 37},
                 {INPUT_UNIT, 50, 6},
                 {INPUT_ORDINARY, 66, 1001}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        row_call c = new_rows(p, kernel, cases[i].kind, cases[i].rows, cases[i].n);
        probe_record(p, c.type, c.rows * width(&c), result_of(p, c));
    }
}

static void plain_softmax(const row_call *c, const float *x, float *y)
{
    float m = -INFINITY;
    float s = 0;
    for (size_t j = 0; j < c->n; j++)
        m = x[j] > m ? x[j] : m;
    for (size_t j = 0; j < c->n; j++)
        s += y[j] = expf(x[j] - m);
    float log_s = logf(s);
    if (c->which == LOGSUMEXP)
        y[0] = m + log_s;
    for (size_t j = 0; c->which != LOGSUMEXP && j < c->n; j++)
        y[j] = c->which == SOFTMAX ? y[j] / s : x[j] - m - log_s;
}

static void plain_norm(const row_call *c, const float *x, float *y)
{
    const float *scale = c->options.scale;
    const float *shift = c->options.shift;
    float mean = 0;
    float v = 0;
    for (size_t j = 0; c->which == LAYER_NORM && j < c->n; j++)
        mean += x[j];
    mean /= (float)c->n;
    for (size_t j = 0; j < c->n; j++)
        v += (x[j] - mean) * (x[j] - mean);
    float r = 1 / sqrtf(v / (float)c->n + c->options.eps);
    for (size_t j = 0; j < c->n; j++)
        y[j] = (x[j] - mean) * r * scale[j] + (shift != NULL ? shift[j] : 0);
}

static void plain_rows(void *context)
{
    const row_call *c = context;
    for (size_t i = 0; i < c->rows; i++)
        (c->which < LAYER_NORM ? plain_softmax : plain_norm)(c, (float *)c->x + i * c->n,
                                                             (float *)c->y + i * c->n);
}

static void bench_rows(probe *p, const array_kernel *kernel)
{
    enum { ELEMENTS = 65536 };
    size_t size = sb_type_size(kernel->type);
    for (size_t n = 64; n <= 1024; n *= 16) {
        row_call c = new_rows(p, kernel, INPUT_ORDINARY, ELEMENTS / n, n);
        c.y = probe_alloc(p, ELEMENTS, size);
        const timed_case timed = {ELEMENTS, c.rows * (n + width(&c)) * size, run_rows,
                                  c.type == SB_F32 ? plain_rows : NULL, &c};
        probe_time(p, &timed, "%zux%zu", c.rows, n);
    }
}

/* Causal, with two query heads a key head, and all arrays as [batch][token][head][feature]. */
typedef struct {
    sb_type type;
    sb_attention_options options;
    char *q, *k, *v, *y;
    sb_token_strides q_strides, kv_strides;
    sb_status status;
} attention_call;

static void run_attention(void *context)
{
    attention_call *c = context;
    c->status = sb_attention(c->type, &c->options, 0.125F, c->q, &c->q_strides, c->k,
                             &c->kv_strides, c->v, &c->kv_strides, c->y, &c->q_strides);
}

static size_t attention_outputs(const attention_call *c)
{
    return c->options.batch * (size_t)c->q_strides.batch;
}

static char *attention_of(probe *p, attention_call c)
{
    c.y = probe_alloc(p, attention_outputs(&c), sb_type_size(c.type));
    run_attention(&c);
    probe_ok(p, c.status);
    return c.y;
}

static sb_token_strides by_token(size_t tokens, size_t heads, size_t features)
{
    return (sb_token_strides){(ptrdiff_t)(tokens * heads * features), (ptrdiff_t)features,
                              (ptrdiff_t)(heads * features)};
}

static const double SOFTCAP = 2.3;

/* The kernel's data is its softcap, if it has one. */
static attention_call new_attention(probe *p, const array_kernel *kernel, size_t batch,
                                    size_t heads, size_t tokens, size_t features)
{
    sb_type type = kernel->type;
    attention_call c = {.type = type,
                        .q_strides = by_token(tokens, heads, features),
                        .kv_strides = by_token(tokens, heads / 2, features)};
    c.options =
        (sb_attention_options){.struct_size = sizeof c.options,
                               .batch = batch,
                               .heads = heads,
                               .kv_heads = heads / 2,
                               .queries = tokens,
                               .keys = tokens,
                               .head_size = features,
                               .value_size = features,
                               .causal = SB_CAUSAL_END,
                               .softcap = kernel->data != NULL ? *(const double *)kernel->data : 0};
    c.q = probe_inputs(p, type, INPUT_ORDINARY, attention_outputs(&c));
    c.k = probe_inputs(p, type, INPUT_UNIT, attention_outputs(&c) / 2);
    c.v = probe_inputs(p, type, INPUT_UNIT, attention_outputs(&c) / 2);
    return c;
}

/* One query's keys, with masked NaNs on both sides. */
static attention_call with_padding(probe *p, attention_call c)
{
    size_t token_bytes = (size_t)c.kv_strides.token * sb_type_size(c.type);
    size_t keys = c.options.keys;
    size_t before = probe_below(p, 20);
    c.options.keys += before + probe_below(p, 20);
    char **arrays[] = {&c.k, &c.v};
    for (size_t i = 0; i < 2; i++) {
        char *padded = probe_alloc(p, c.options.keys, token_bytes);
        memset(padded, 0xff, c.options.keys * token_bytes);
        memcpy(padded + before * token_bytes, *arrays[i], keys * token_bytes);
        *arrays[i] = padded;
    }
    uint8_t *mask = probe_alloc(p, c.options.keys, 1);
    memset(mask + before, 1, keys);
    c.options.mask = mask;
    c.options.mask_strides.key = 1;
    return c;
}

static void sweep_attention(probe *p, const array_kernel *kernel)
{
    size_t size = sb_type_size(kernel->type);
    for (size_t tokens = 1; tokens <= 100; tokens += 1 + tokens / 2) {
        const attention_call c = new_attention(p, kernel, 2, 4, tokens, 1 + tokens % 19);
        const char *expected = attention_of(p, c) + (size_t)c.q_strides.batch * size;

        attention_call part = c;
        part.options.batch = 1;
        part.q += (size_t)c.q_strides.batch * size;
        part.k += (size_t)c.kv_strides.batch * size;
        part.v += (size_t)c.kv_strides.batch * size;
        probe_compare(p, "batch", c.type, attention_outputs(&part), expected, attention_of(p, part),
                      "%zu tokens alone", tokens);

        size_t query = probe_below(p, tokens);
        size_t n = (size_t)c.q_strides.token;
        part.options.queries = 1;
        part.options.keys = query + 1;
        part.q += query * n * size;
        expected += query * n * size;
        probe_compare(p, "cache", c.type, n, expected, attention_of(p, part), "query %zu of %zu",
                      query, tokens);
        probe_compare(p, "padding", c.type, n, expected, attention_of(p, with_padding(p, part)),
                      "query %zu of %zu", query, tokens);
    }
}

static void record_attention(probe *p, const array_kernel *kernel)
{
    enum { TOKENS = 90 };
    attention_call c = new_attention(p, kernel, 1, 4, TOKENS, 19);
    probe_record(p, c.type, attention_outputs(&c), attention_of(p, c));
    c.options.bias = probe_inputs(p, c.type, INPUT_ORDINARY, TOKENS * TOKENS);
    c.options.bias_type = c.type;
    c.options.bias_strides = (sb_mask_strides){0, 0, TOKENS, 1};
    c.options.causal = SB_CAUSAL_NONE;
    c.options.queries = 5;
    probe_record(p, c.type, 5 * (size_t)c.q_strides.token, attention_of(p, with_padding(p, c)));
}

static void bench_attention(probe *p, const array_kernel *kernel)
{
    enum { HEADS = 4, TOKENS = 256, FEATURES = 64 };
    attention_call c = new_attention(p, kernel, 1, HEADS, TOKENS, FEATURES);
    size_t bytes = attention_outputs(&c) * sb_type_size(c.type);
    c.y = probe_alloc(p, bytes, 1);
    timed_case timed = {HEADS * TOKENS * (TOKENS + 1) * FEATURES, 3 * bytes, run_attention, NULL,
                        &c};
    probe_time_product(p, &timed, "%dx%dx%d", HEADS, TOKENS, FEATURES);
}

/* A backward pass, whose dy is the call's y. */
typedef struct {
    attention_call c;
    sb_attention_backward_args args;
} backward_call;

static void run_backward(void *context)
{
    backward_call *b = context;
    b->args.q_strides = b->args.dy_strides = b->args.dq_strides = &b->c.q_strides;
    b->args.k_strides = b->args.v_strides = b->args.dk_strides = b->args.dv_strides =
        &b->c.kv_strides;
    b->c.status = sb_attention_backward(b->c.type, &b->c.options, 0.125F, &b->args);
}

static backward_call gradients_of(probe *p, attention_call c, float *dbias)
{
    size_t size = sb_type_size(c.type);
    size_t of_keys = c.options.batch * c.options.keys * (size_t)c.kv_strides.token;
    ptrdiff_t keys = (ptrdiff_t)c.options.keys, head = (ptrdiff_t)c.options.queries * keys;
    backward_call b = {c,
                       {sizeof b.args, c.q, c.k, c.v, c.y,
                        .dbias_strides = {(ptrdiff_t)c.options.heads * head, head, keys, 1}}};
    b.args.dq = probe_alloc(p, attention_outputs(&c), size);
    b.args.dk = probe_alloc(p, of_keys, size);
    b.args.dv = probe_alloc(p, of_keys, size);
    b.args.dbias = dbias;
    run_backward(&b);
    probe_ok(p, b.c.status);
    return b;
}

static void sweep_backward(probe *p, const array_kernel *kernel)
{
    for (size_t tokens = 1; tokens <= 70; tokens += 1 + tokens) {
        attention_call c = new_attention(p, kernel, 2, 4, tokens, 1 + tokens % 19);
        c.options.causal = SB_CAUSAL_NONE;
        c.y = probe_inputs(p, c.type, INPUT_UNIT, attention_outputs(&c));
        sb_attention_backward_args whole = gradients_of(p, c, NULL).args;

        size_t n = (size_t)c.q_strides.batch, skip = n * sb_type_size(c.type);
        c.options.batch = 1;
        c.q += skip;
        c.y += skip;
        c.k += skip / 2;
        c.v += skip / 2;
        sb_attention_backward_args alone = gradients_of(p, c, NULL).args;
        probe_compare(p, "batch", c.type, n, (char *)whole.dq + skip, alone.dq, "dq of %zu tokens",
                      tokens);
        probe_compare(p, "batch", c.type, n / 2, (char *)whole.dk + skip / 2, alone.dk,
                      "dk of %zu tokens", tokens);
        probe_compare(p, "batch", c.type, n / 2, (char *)whole.dv + skip / 2, alone.dv,
                      "dv of %zu tokens", tokens);
        probe_compare(p, "padding", c.type, n, alone.dq,
                      gradients_of(p, with_padding(p, c), NULL).args.dq, "dq of %zu tokens",
                      tokens);
    }
}

static void record_backward(probe *p, const array_kernel *kernel)
{
    enum { HEADS = 4, TOKENS = 60, SCORES = HEADS * TOKENS * TOKENS };
    attention_call c = new_attention(p, kernel, 1, HEADS, TOKENS, 19);
    size_t n = attention_outputs(&c);
    c.y = probe_inputs(p, c.type, INPUT_UNIT, n);
    float *dbias = probe_alloc(p, SCORES, sizeof *dbias);
    for (int biased = 0; biased < 2; biased++) {
        sb_attention_backward_args found = gradients_of(p, c, biased ? dbias : NULL).args;
        probe_record(p, c.type, n, found.dq);
        probe_record(p, c.type, n / 2, found.dk);
        probe_record(p, c.type, n / 2, found.dv);
        c.options.bias = probe_inputs(p, c.type, INPUT_ORDINARY, TOKENS * TOKENS);
        c.options.bias_type = c.type;
        c.options.bias_strides = (sb_mask_strides){0, 0, TOKENS, 1};
        c.options.softcap = SOFTCAP;
    }
    probe_record(p, SB_F32, SCORES, dbias);
}

static void bench_backward(probe *p, const array_kernel *kernel)
{
    enum { HEADS = 4, TOKENS = 256, FEATURES = 64 };
    attention_call c = new_attention(p, kernel, 1, HEADS, TOKENS, FEATURES);
    c.y = probe_inputs(p, c.type, INPUT_UNIT, attention_outputs(&c));
    backward_call b = gradients_of(p, c, NULL);
    timed_case timed = {HEADS * TOKENS * (TOKENS + 1) * FEATURES / 2 * 5,
                        5 * attention_outputs(&c) * sb_type_size(c.type), run_backward, NULL, &b};
    probe_time_product(p, &timed, "%dx%dx%d", HEADS, TOKENS, FEATURES);
}

#define ROW_KERNEL(name, type, which)                                                              \
    {                                                                                              \
        name, SB_RECIPE, type, sweep_rows, record_rows, bench_rows, &RECIPES[which]                \
    }
#define ATTENTION_KERNEL(name, type)                                                               \
    {                                                                                              \
        name, SB_RECIPE, type, sweep_attention, record_attention, bench_attention, NULL            \
    }
#define BACKWARD_KERNEL(name, type)                                                                \
    {                                                                                              \
        name, SB_RECIPE, type, sweep_backward, record_backward, bench_backward, NULL               \
    }

const array_kernel rows_family[] = {
    ROW_KERNEL("softmax_f32", SB_F32, SOFTMAX),
    ROW_KERNEL("softmax_f64", SB_F64, SOFTMAX),
    ROW_KERNEL("softmax_f16", SB_F16, SOFTMAX),
    ROW_KERNEL("softmax_bf16", SB_BF16, SOFTMAX),
    ROW_KERNEL("log_softmax_f32", SB_F32, LOG_SOFTMAX),
    ROW_KERNEL("log_softmax_f64", SB_F64, LOG_SOFTMAX),
    ROW_KERNEL("log_softmax_f16", SB_F16, LOG_SOFTMAX),
    ROW_KERNEL("log_softmax_bf16", SB_BF16, LOG_SOFTMAX),
    ROW_KERNEL("logsumexp_f32", SB_F32, LOGSUMEXP),
    ROW_KERNEL("logsumexp_f64", SB_F64, LOGSUMEXP),
    ROW_KERNEL("logsumexp_f16", SB_F16, LOGSUMEXP),
    ROW_KERNEL("logsumexp_bf16", SB_BF16, LOGSUMEXP),
    ROW_KERNEL("layer_norm_f32", SB_F32, LAYER_NORM),
    ROW_KERNEL("layer_norm_f16", SB_F16, LAYER_NORM),
    ROW_KERNEL("layer_norm_bf16", SB_BF16, LAYER_NORM),
    ROW_KERNEL("rms_norm_f32", SB_F32, RMS_NORM),
    ROW_KERNEL("rms_norm_f16", SB_F16, RMS_NORM),
    ROW_KERNEL("rms_norm_bf16", SB_BF16, RMS_NORM),
    ATTENTION_KERNEL("attention_f32", SB_F32),
    ATTENTION_KERNEL("attention_f16", SB_F16),
    ATTENTION_KERNEL("attention_bf16", SB_BF16),
    {"attention_softcap_f32", SB_RECIPE, SB_F32, sweep_attention, record_attention, bench_attention,
     &SOFTCAP},
    BACKWARD_KERNEL("attention_backward_f32", SB_F32),
    BACKWARD_KERNEL("attention_backward_f16", SB_F16),
    BACKWARD_KERNEL("attention_backward_bf16", SB_BF16),
    {0},
};
