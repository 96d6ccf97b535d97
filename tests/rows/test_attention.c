/* Attention and its gradients against their model, and against itself with a cache, padding and
 * threads. */
#include "arrays.h"
#include "model.h"

enum { Q, K, V, Y, ARRAYS };
enum { MASK = 1, BIAS = 2, BROADCAST = 4, BY_TOKEN = 8, POISON = 16, WILD = 32, CAPPED = 64 };

/* Each array ends at a guard page. */
typedef struct {
    sb_type type;
    sb_attention_options o;
    float scale;
    void *data[ARRAYS];
    sb_token_strides strides[ARRAYS];
    guarded memory[ARRAYS + 2];
    sb_status status;
} call;

static void run(void *context)
{
    call *c = context;
    c->status =
        sb_attention(c->type, &c->o, c->scale, c->data[Q], &c->strides[Q], c->data[K],
                     &c->strides[K], c->data[V], &c->strides[V], c->data[Y], &c->strides[Y]);
}

static size_t token_index(const call *c, int array, size_t b, size_t h, size_t t)
{
    sb_token_strides s = c->strides[array];
    return b * (size_t)s.batch + h * (size_t)s.head + t * (size_t)s.token;
}

static size_t mask_index(sb_mask_strides s, size_t b, size_t h, size_t i, size_t j)
{
    return b * (size_t)s.batch + h * (size_t)s.head + i * (size_t)s.query + j * (size_t)s.key;
}

static size_t outputs(const call *c)
{
    return c->o.batch * c->o.heads * c->o.queries * c->o.value_size;
}

static void *allocate(call *c, int slot, size_t bytes)
{
    c->memory[slot] = guarded_new(bytes + 1);
    return guarded_at(c->memory[slot], GUARDED_END, bytes);
}

/* With POISON, a key that no query sees, and its value, hold NaN or an infinity. */
static bool is_padding(size_t b, size_t j, size_t keys)
{
    return j < 3 + 17 * b || j + 2 >= keys || j % 11 == 7;
}

static void add_masks(call *c, rng *r, int flags)
{
    sb_attention_options *o = &c->o;
    size_t heads = flags & BROADCAST ? 1 : o->heads;
    size_t queries = flags & BROADCAST ? 1 : o->queries;
    size_t n = o->batch * heads * queries * o->keys;
    sb_mask_strides s = {(ptrdiff_t)(heads * queries * o->keys), (ptrdiff_t)(queries * o->keys),
                         (ptrdiff_t)o->keys, 1};
    if (flags & BROADCAST)
        s.head = s.query = 0;
    else if (flags & BY_TOKEN)
        s = (sb_mask_strides){s.batch, s.head, 1, (ptrdiff_t)queries};
    o->mask_strides = o->bias_strides = s;
    o->bias_type = o->keys % 2 == 0 ? SB_F32 : c->type;
    uint8_t *mask = allocate(c, ARRAYS, n);
    void *bias = allocate(c, ARRAYS + 1, n * sb_type_size(o->bias_type));
    input_fill(r, o->bias_type, flags & WILD ? INPUT_ANY : INPUT_UNIT, n, bias);
    for (size_t e = 0; e < n; e++) {
        size_t j = e % o->keys;
        size_t i = e / o->keys % queries;
        size_t b = e / o->keys / queries / heads;
        size_t at = mask_index(s, b, e / o->keys / queries % heads, i, j);
        bool masked = is_padding(b, j, o->keys) || i % 9 == 4 || rng_below(r, 8) == 0;
        bool by_bias = !(flags & MASK) || (flags & BIAS && rng_below(r, 2) == 0);
        mask[at] = masked && !by_bias ? 0 : (uint8_t)(1 + e % 255);
        if (masked && by_bias)
            set_value(o->bias_type, bias, at, -INFINITY);
        else if (j % 13 == 5)
            set_value(o->bias_type, bias, at, masked ? NAN : most_negative(o->bias_type));
    }
    o->mask = flags & MASK ? mask : NULL;
    o->bias = flags & BIAS ? bias : NULL;
}

static call new_call(sb_type type, sb_attention_options o, int flags)
{
    call c = {.type = type, .o = o, .scale = 0.3F};
    c.o.struct_size = sizeof o;
    c.o.softcap = flags & CAPPED ? 1.7 : 0;
    rng r = {o.keys * 64 + (size_t)flags};
    for (int a = Q; a < ARRAYS; a++) {
        size_t heads = a == K || a == V ? o.kv_heads : o.heads;
        size_t tokens = a == K || a == V ? o.keys : o.queries;
        size_t features = a <= K ? o.head_size : o.value_size;
        size_t n = o.batch * heads * tokens * features;
        c.strides[a] =
            (sb_token_strides){(ptrdiff_t)(heads * tokens * features),
                               (ptrdiff_t)(flags & BY_TOKEN ? features : tokens * features),
                               (ptrdiff_t)(flags & BY_TOKEN ? heads * features : features)};
        c.data[a] = allocate(&c, a, n * sb_type_size(type));
        input_fill(&r, type, a == K ? INPUT_ORDINARY : INPUT_UNIT, n, c.data[a]);
        for (size_t e = 0; e < n; e++) {
            size_t t = e / features % tokens;
            size_t b = e / features / tokens / heads;
            size_t at = token_index(&c, a, b, e / features / tokens % heads, t) + e % features;
            if (flags & POISON && (a == K || a == V) && is_padding(b, t, tokens))
                set_value(type, c.data[a], at, e % 3 == 0 ? INFINITY : NAN);
            else if (flags & WILD && rng_below(&r, 20) == 0)
                element_store(sb_type_size(type), c.data[a], at, input_any(&r, type));
        }
    }
    add_masks(&c, &r, flags);
    return c;
}

static void free_call(const call *c)
{
    for (size_t i = 0; i < ARRAYS + 2; i++)
        guarded_free(c->memory[i]);
}

static void read_token(const call *c, int array, size_t index, double *to)
{
    for (size_t f = 0; f < (array <= K ? c->o.head_size : c->o.value_size); f++)
        to[f] = value_at(c->type, c->data[array], index + f);
}

/* -inf where the key is masked. */
static double bias_at(const call *c, size_t b, size_t h, size_t i, size_t j)
{
    const sb_attention_options *o = &c->o;
    if ((o->causal == SB_CAUSAL_START && j > i) ||
        (o->causal == SB_CAUSAL_END && j + o->queries > i + o->keys) ||
        (o->mask != NULL && o->mask[mask_index(o->mask_strides, b, h, i, j)] == 0))
        return -INFINITY;
    return o->bias != NULL
               ? value_at(o->bias_type, o->bias, mask_index(o->bias_strides, b, h, i, j))
               : 0;
}

static void model_query(const call *c, size_t b, size_t h, size_t i, void *expected)
{
    const sb_attention_options *o = &c->o;
    double *q =
        new_array(o->head_size + o->value_size + o->keys * (o->head_size + o->value_size + 1));
    double *y = q + o->head_size;
    double *k = y + o->value_size;
    double *v = k + o->keys * o->head_size;
    double *bias = v + o->keys * o->value_size;
    size_t kv_head = h / (o->heads / o->kv_heads);
    size_t seen = 0;
    for (size_t j = 0; j < o->keys; j++) {
        bias[seen] = bias_at(c, b, h, i, j);
        if (bias[seen] == -INFINITY)
            continue;
        read_token(c, K, token_index(c, K, b, kv_head, j), k + seen * o->head_size);
        read_token(c, V, token_index(c, V, b, kv_head, j), v + seen * o->value_size);
        seen++;
    }
    read_token(c, Q, token_index(c, Q, b, h, i), q);
    model_attention(seen, o->head_size, o->value_size, c->scale, (float)o->softcap, q, k, v,
                    o->bias != NULL ? bias : NULL, y);
    for (size_t f = 0; f < o->value_size; f++)
        set_value(c->type, expected, token_index(c, Y, b, h, i) + f, y[f]);
    free(q);
}

static void *modelled(const call *c)
{
    void *expected = new_array(outputs(c));
    for (size_t b = 0; b < c->o.batch; b++)
        for (size_t h = 0; h < c->o.heads; h++)
            for (size_t i = 0; i < c->o.queries; i++)
                model_query(c, b, h, i, expected);
    return expected;
}

static void expect(call *c, const void *expected, int flags)
{
    memset(c->data[Y], 0xa5, outputs(c) * sb_type_size(c->type));
    run(c);
    assert_bits(SB_F32, c->status, SB_OK, "status: %s", sb_last_error());
    assert_same_bits(c->type, outputs(c), c->data[Y], expected,
                     "attention, %zu queries, %zu keys, causal %d, flags %d", c->o.queries,
                     c->o.keys, (int)c->o.causal, flags);
}

static sb_attention_options shape(size_t batch, size_t heads, size_t kv_heads, size_t queries,
                                  size_t keys, size_t head_size, size_t value_size,
                                  sb_causal causal)
{
    return (sb_attention_options){.struct_size = sizeof(sb_attention_options),
                                  .batch = batch,
                                  .heads = heads,
                                  .kv_heads = kv_heads,
                                  .queries = queries,
                                  .keys = keys,
                                  .head_size = head_size,
                                  .value_size = value_size,
                                  .causal = causal};
}

static void check_against_model(sb_type type, sb_attention_options o, int flags)
{
    call c = new_call(type, o, flags);
    void *expected = modelled(&c);
    for (size_t t = 0; use_target(t); t++)
        expect(&c, expected, flags);
    free(expected);
    free_call(&c);
}

static const int FLAGS[] = {0,
                            BY_TOKEN | WILD,
                            MASK | POISON,
                            BIAS | POISON | BY_TOKEN,
                            MASK | BROADCAST | POISON,
                            BIAS | BROADCAST,
                            MASK | BIAS | POISON | BY_TOKEN,
                            MASK | BIAS | WILD,
                            CAPPED,
                            CAPPED | MASK | BIAS | POISON,
                            CAPPED | BIAS | WILD};

Test(attention, has_the_bits_of_its_model_even_if_masked_keys_hold_nan)
{
    size_t turn = 0;
    for (size_t f = 0; f < sizeof FLAGS / sizeof *FLAGS; f++) {
        for (sb_causal causal = SB_CAUSAL_NONE; causal <= SB_CAUSAL_END; causal++, turn++) {
            sb_type type = (sb_type)((turn + f) % 3);
            check_against_model(type, shape(2, 4, 2, 1, 41, 17, 5, causal), FLAGS[f]);
            check_against_model(type, shape(1, 2, 2, 11, 6, 3, 19, causal), FLAGS[f]);
            check_against_model(type, shape(2, 3, 1, 35, 40 + f % 2, 3, 2, causal), FLAGS[f]);
        }
    }
    check_against_model(SB_F32, shape(1, 1, 1, 100, 110, 18, 35, SB_CAUSAL_END), MASK | POISON);
    check_against_model(SB_F32, shape(1, 2, 1, 2, 1100, 4, 17, SB_CAUSAL_END), 0);
}

Test(attention, takes_no_keys_and_no_features)
{
    check_against_model(SB_F32, shape(2, 2, 1, 60, 0, 4, 3, SB_CAUSAL_END), MASK | BIAS);
    check_against_model(SB_BF16, shape(2, 2, 1, 60, 9, 0, 3, SB_CAUSAL_START), 0);
    sb_attention_options o = shape(2, 2, 1, 0, 9, 4, 3, SB_CAUSAL_NONE);
    cr_assert_eq(sb_attention_f32(&o, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL), SB_OK);
}

Test(attention, the_callers_floating_point_mode_changes_nothing)
{
    call c = new_call(SB_F32, shape(1, 2, 1, 9, 30, 5, 7, SB_CAUSAL_END), MASK | BIAS | WILD);
    void *expected = modelled(&c);
    assert_same_in_every_mode("attention", run, &c, SB_F32, outputs(&c), c.data[Y], expected);
    free(expected);
    free_call(&c);
}

/* Decodes token by token, each against the cache so far. */
static void *decoded(const call *c)
{
    float *y = new_array(outputs(c));
    for (size_t i = 0; i < c->o.queries; i++) {
        call one = *c;
        one.o.queries = 1;
        one.o.keys = i + 1;
        one.data[Q] = (float *)c->data[Q] + token_index(c, Q, 0, 0, i);
        one.data[Y] = y + token_index(c, Y, 0, 0, i);
        run(&one);
    }
    return y;
}

Test(attention, one_query_against_a_cache_has_its_bits_in_the_full_pass_on_any_threads)
{
    static const size_t counts[] = {1, 2, 3, 64};
    for (int flags = 0; flags <= (MASK | BROADCAST | POISON); flags += MASK | BROADCAST | POISON) {
        call c = new_call(SB_F32, shape(2, 4, 2, 290, 290, 24, 40, SB_CAUSAL_END), flags);
        void *expected = decoded(&c);
        for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
            cr_assert_eq(sb_set_threads(counts[i]), SB_OK);
            expect(&c, expected, flags);
        }
        free(expected);
        free_call(&c);
    }
}

Test(attention, null_strides_mean_contiguous)
{
    call c = new_call(SB_F32, shape(2, 4, 2, 3, 5, 6, 7, SB_CAUSAL_NONE), 0);
    void *expected = modelled(&c);
    cr_assert_eq(sb_attention_f32(&c.o, c.scale, c.data[Q], NULL, c.data[K], NULL, c.data[V], NULL,
                                  c.data[Y], NULL),
                 SB_OK);
    assert_same_bits(SB_F32, outputs(&c), c.data[Y], expected, "attention");
    free(expected);
    free_call(&c);
}

static void refuse(call *c, const call *good, const char *cause)
{
    run(c);
    assert_refused(c->status, cause);
    *c = *good;
}

Test(attention, bad_calls_name_the_cause_and_leave_the_output_alone)
{
    call good = new_call(SB_F32, shape(2, 4, 2, 3, 6, 4, 4, SB_CAUSAL_NONE), MASK | BIAS);
    float before[2 * 4 * 3 * 4];
    memcpy(before, good.data[Y], sizeof before);
    call c = good;
    c.type = SB_F64;
    refuse(&c, &good, "sb_attention: the type");
    c.o.struct_size = 0;
    refuse(&c, &good, "options.struct_size");
    c.o.kv_heads = 3;
    refuse(&c, &good, "does not divide");
    c.o.kv_heads = 0;
    refuse(&c, &good, "does not divide");
    c.o.causal = (sb_causal)3;
    refuse(&c, &good, "sb_causal");
    c.o.bias_type = SB_F16;
    refuse(&c, &good, "bias_type");
    const double softcaps[] = {-1, NAN, INFINITY, 1e39, 1e-50};
    for (size_t i = 0; i < sizeof softcaps / sizeof *softcaps; i++) {
        c.o.softcap = softcaps[i];
        refuse(&c, &good, "softcap");
    }
    c.data[V] = NULL;
    refuse(&c, &good, "v is null");
    c.strides[Y].head = 4;
    refuse(&c, &good, "overlap");
    c.o.keys = SIZE_MAX / 2;
    refuse(&c, &good, "overflows");
    c.strides[K].token = PTRDIFF_MAX / 4;
    refuse(&c, &good, "k overflows");
    c.o.mask_strides.query = PTRDIFF_MIN;
    refuse(&c, &good, "mask overflows");
    assert_same_bits(SB_F32, outputs(&good), good.data[Y], before, "the output of refused calls");
    free_call(&good);
}

/* The gradients of a call whose y is dy. They have the strides of their namesakes, and in y's place
 * is the contiguous one of the bias. */
typedef struct {
    const call *call;
    guarded memory[ARRAYS];
    void *data[ARRAYS];
    size_t counts[ARRAYS];
    sb_attention_backward_args args;
    sb_status status;
} gradients;

static sb_type type_of(const gradients *g, int array)
{
    return array == Y ? SB_F32 : g->call->type;
}

static gradients new_gradients(const call *c)
{
    const sb_attention_options *o = &c->o;
    size_t queries = o->batch * o->heads * o->queries, keys = o->batch * o->kv_heads * o->keys;
    gradients g = {c, .counts = {queries * o->head_size, keys * o->head_size, keys * o->value_size,
                                 queries * o->keys}};
    for (int a = Q; a < ARRAYS; a++) {
        size_t bytes = g.counts[a] * sb_type_size(type_of(&g, a));
        g.memory[a] = guarded_new(bytes + 1);
        g.data[a] = memset(guarded_at(g.memory[a], GUARDED_END, bytes), 0xa5, bytes);
    }
    const sb_token_strides *s = c->strides;
    ptrdiff_t n = (ptrdiff_t)o->keys, head = (ptrdiff_t)o->queries * n;
    g.args = (sb_attention_backward_args){sizeof g.args,
                                          c->data[Q],
                                          c->data[K],
                                          c->data[V],
                                          c->data[Y],
                                          g.data[Q],
                                          g.data[K],
                                          g.data[V],
                                          &s[Q],
                                          &s[K],
                                          &s[V],
                                          &s[Y],
                                          &s[Q],
                                          &s[K],
                                          &s[V],
                                          g.data[Y],
                                          {(ptrdiff_t)o->heads * head, head, n, 1}};
    return g;
}

static void free_gradients(const gradients *g)
{
    for (int a = Q; a < ARRAYS; a++)
        guarded_free(g->memory[a]);
}

static void run_backward(void *context)
{
    gradients *g = context;
    g->status = sb_attention_backward(g->call->type, &g->call->o, g->call->scale, &g->args);
}

/* Writes dq and dbias, and leaves dk and then dv in `shares`, rounded to the call's type. */
static void model_one_head(const gradients *g, size_t b, size_t h, double *shares)
{
    const call *c = g->call;
    const sb_attention_options *o = &c->o;
    size_t m = o->queries, n = o->keys, d = o->head_size, e = o->value_size;
    double *q = new_array(2 * m * (d + n) + m * e + n * (d + e)), *k = q + m * d, *v = k + n * d;
    double *dy = v + n * e, *bias = dy + m * e, *dq = bias + m * n, *dbias = dq + m * d;
    for (size_t j = 0; j < n; j++) {
        read_token(c, K, token_index(c, K, b, h / (o->heads / o->kv_heads), j), k + j * d);
        read_token(c, V, token_index(c, V, b, h / (o->heads / o->kv_heads), j), v + j * e);
    }
    for (size_t i = 0; i < m; i++) {
        read_token(c, Q, token_index(c, Q, b, h, i), q + i * d);
        read_token(c, Y, token_index(c, Y, b, h, i), dy + i * e);
        for (size_t j = 0; j < n; j++)
            bias[i * n + j] = bias_at(c, b, h, i, j);
    }
    bool has_masks = o->causal != SB_CAUSAL_NONE || o->mask != NULL || o->bias != NULL;
    model_attention_backward(&(model_head){m, n, d, e, c->scale, (float)o->softcap, has_masks, q, k,
                                           v, dy, bias, dq, shares, shares + n * d, dbias});
    for (size_t i = 0; i < m * d; i++)
        set_value(c->type, g->data[Q], token_index(c, Q, b, h, i / d) + i % d, dq[i]);
    for (size_t i = 0; i < m * n; i++)
        set_value(SB_F32, g->data[Y], (b * o->heads + h) * m * n + i, dbias[i]);
    for (size_t i = 0; i < n * (d + e); i++)
        shares[i] = element_to_double(c->type, element_from_double(c->type, shares[i]));
    free(q);
}

static gradients modelled_gradients(const call *c)
{
    const sb_attention_options *o = &c->o;
    gradients g = new_gradients(c);
    size_t group = o->heads / o->kv_heads, of_keys = o->keys * o->head_size;
    size_t each = of_keys + o->keys * o->value_size;
    double *shares = new_array(group * each);
    for (size_t at = 0; at < o->batch * o->kv_heads; at++) {
        size_t b = at / o->kv_heads, kv_head = at % o->kv_heads;
        for (size_t h = 0; h < group; h++)
            model_one_head(&g, b, kv_head * group + h, shares + h * each);
        for (size_t i = 0; i < each; i++) {
            int a = i < of_keys ? K : V;
            size_t e = a == K ? i : i - of_keys, features = a == K ? o->head_size : o->value_size;
            set_value(c->type, g.data[a],
                      token_index(c, a, b, kv_head, e / features) + e % features,
                      model_dot(c->type, group, shares + i, each, NULL));
        }
    }
    free(shares);
    return g;
}

/* Without the bias's gradient, the library leaves out keys that no query of a tile sees. */
static void expect_gradients(const gradients *expected, int flags)
{
    const call *c = expected->call;
    for (int last = V; last <= Y; last++) {
        gradients got = new_gradients(c);
        got.args.dbias = last == Y ? got.args.dbias : NULL;
        run_backward(&got);
        assert_bits(SB_F32, got.status, SB_OK, "status: %s", sb_last_error());
        for (int a = Q; a <= last; a++)
            assert_same_bits(type_of(&got, a), got.counts[a], got.data[a], expected->data[a],
                             "gradient %d, %zu queries, %zu keys, causal %d, flags %d", a,
                             c->o.queries, c->o.keys, (int)c->o.causal, flags);
        free_gradients(&got);
    }
}

static void check_gradients(call c, int flags)
{
    gradients expected = modelled_gradients(&c);
    for (size_t t = 0; use_target(t); t++) {
        for (size_t threads = 1; threads <= 3; threads++) {
            cr_assert_eq(sb_set_threads(threads), SB_OK);
            expect_gradients(&expected, flags);
        }
    }
    free_gradients(&expected);
    free_call(&c);
}

static void check_backward(sb_type type, sb_attention_options o, int flags)
{
    check_gradients(new_call(type, o, flags), flags);
}

Test(attention_backward, has_the_bits_of_its_model_even_if_masked_keys_hold_nan)
{
    size_t turn = 0;
    for (size_t f = 0; f < sizeof FLAGS / sizeof *FLAGS; f++) {
        for (sb_causal causal = SB_CAUSAL_NONE; causal <= SB_CAUSAL_END; causal++, turn++) {
            sb_type type = (sb_type)((turn + f) % 3);
            check_backward(type, shape(2, 3, 1, 2, 29, 17, 5, causal), FLAGS[f]);
            check_backward(type, shape(1, 2, 2, 51, 9 + f % 2, 3, 4, causal), FLAGS[f]);
        }
    }
}

Test(attention_backward, threads_share_the_tiles_of_one_head_or_else_the_heads)
{
    check_backward(SB_F32, shape(1, 1, 1, 150, 140, 26, 9, SB_CAUSAL_START), 0);
    check_backward(SB_F16, shape(2, 4, 2, 50, 70, 12, 8, SB_CAUSAL_END), MASK | POISON | CAPPED);
}

Test(attention_backward, an_infinity_in_one_place_spreads_as_in_the_model)
{
    for (int i = 0; i < 4 * ARRAYS; i++) {
        sb_causal causal = i / ARRAYS % 2 ? SB_CAUSAL_START : SB_CAUSAL_NONE;
        call c = new_call(SB_F32, shape(1, 1, 1, 5, 9, 3, 3, causal), i < 2 * ARRAYS ? 0 : CAPPED);
        set_value(SB_F32, c.data[i % ARRAYS], 7, INFINITY);
        check_gradients(c, i);
    }
}

Test(attention_backward, takes_no_queries_no_keys_and_no_features)
{
    check_backward(SB_F32, shape(2, 2, 1, 0, 9, 4, 3, SB_CAUSAL_END), 0);
    check_backward(SB_F32, shape(2, 2, 1, 60, 0, 4, 3, SB_CAUSAL_END), MASK | BIAS);
    check_backward(SB_BF16, shape(2, 2, 1, 60, 9, 0, 3, SB_CAUSAL_START), 0);
    check_backward(SB_F16, shape(2, 2, 1, 60, 9, 4, 0, SB_CAUSAL_NONE), BIAS);
}

Test(attention_backward, the_callers_floating_point_mode_changes_nothing)
{
    call c = new_call(SB_F32, shape(1, 2, 1, 9, 30, 5, 7, SB_CAUSAL_END), MASK | CAPPED);
    gradients expected = modelled_gradients(&c), got = new_gradients(&c);
    assert_same_in_every_mode("dk", run_backward, &got, SB_F32, got.counts[K], got.data[K],
                              expected.data[K]);
    free_gradients(&got);
    free_gradients(&expected);
    free_call(&c);
}

Test(attention_backward, outputs_that_overlap_anything_are_refused)
{
    call c = new_call(SB_F32, shape(1, 1, 1, 4, 4, 4, 4, SB_CAUSAL_NONE), 0);
    gradients g = new_gradients(&c);
    assert_refused(sb_attention_backward(SB_F32, &c.o, 1, NULL), "args is null");
    g.args.dbias = g.data[Q];
    assert_refused(sb_attention_backward(SB_F32, &c.o, 1, &g.args), "dbias overlaps dq");
    g.args.dbias = c.data[Y];
    assert_refused(sb_attention_backward(SB_F32, &c.o, 1, &g.args), "dbias overlaps dy");
    free_gradients(&g);
    free_call(&c);
}
