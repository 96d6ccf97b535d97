/* The gradients of attention, in one pass over each head's queries, a tile at a time.
 *
 * A tile finds its weights p again, and from them ds and its own rows of dq. The chains of dk and
 * dv run over all the queries, so they wait in memory between tiles. They lie transposed, which
 * spares transposing p and ds.
 *
 * A thread takes a whole group of heads. With fewer groups than threads, they all work on one: each
 * finds a tile, and then each takes some keys' chains through all those tiles.
 */
#include "src/attention/queries.h"
#include "src/reduce/internal.h"

enum { OF_KEYS, OF_VALUES, SIDES };

/* The parts of scratch: a thread's own; a tile's; and a group's, which ends in its tiles. */
enum { BIASES, SLOPES, PRODUCT, OWN_PARTS };
enum { QUERIES, DY, WEIGHTS, DS, END, TILE_PARTS };
enum { KEYS_BY_COLUMN, VALUES_BY_COLUMN, KEYS_BY_ROW, CHAINS, BY_HEAD, TILES, GROUP_PARTS };

typedef struct {
    const sbi_attention *call;
    const sbi_attention_gradients *d;
    size_t group; /* query heads a key head */
    size_t tiles; /* that are found at once */
    size_t pitch;
    char *shared; /* the one group's scratch, or null if each thread has its own */
    size_t own[OWN_PARTS], in_tile[TILE_PARTS], in_group[GROUP_PARTS];
    size_t own_bytes, tile_bytes;
} plan;

/* The tiles of one head, from one query on. */
typedef struct {
    const plan *plan;
    char *scratch;
    size_t batch, head;
    size_t first_query, queries;
    sbi_view keys_by_column, values_by_column, keys_by_row;
} block;

typedef struct {
    size_t first_query, count;
    float *q, *dy, *p, *ds;
    size_t *end; /* keys from this one on add nothing to any chain */
} tile;

static float *own_part(const plan *p, const sbi_call *worker, int which)
{
    return (float *)(worker->scratch + p->own[which]);
}

static void *group_part(const block *b, int which)
{
    return b->scratch + b->plan->in_group[which];
}

static tile tile_at(const block *b, size_t index)
{
    const size_t *at = b->plan->in_tile;
    char *memory = (char *)group_part(b, TILES) + index * b->plan->tile_bytes;
    return (tile){
        b->first_query + index * TILE_ROWS, sbi_least(b->queries - index * TILE_ROWS, TILE_ROWS),
        (float *)(memory + at[QUERIES]),    (float *)(memory + at[DY]),
        (float *)(memory + at[WEIGHTS]),    (float *)(memory + at[DS]),
        (size_t *)(memory + at[END])};
}

static size_t features_of(const plan *p, int side)
{
    return side == OF_KEYS ? p->call->options->head_size : p->call->options->value_size;
}

/* A row is a feature, and a column a key. */
static sbi_view chains_of(const block *b, int side)
{
    size_t first_row = side == OF_KEYS ? 0 : features_of(b->plan, OF_KEYS);
    return sbi_from(sbi_rows_f32(group_part(b, CHAINS), (ptrdiff_t)b->plan->pitch), first_row, 0);
}

static void fill(float *x, size_t first, size_t end, float value)
{
    for (size_t j = first; j < end; j++)
        x[j] = value;
}

/* Gives x this value at each of the first n keys that the row does not see. */
static void fill_unseen(const sbi_attention_loops *loops, const row *r, size_t n, float value,
                        float *x)
{
    size_t first = r->range.first, end = r->range.end;
    fill(x, 0, first, value);
    if (r->bias != NULL)
        loops->fill_masked(end - first, r->bias + first, value, x + first);
    fill(x, end, n, value);
}

/* Turns n scores into weights, and the weights' gradients into those of the scores. Returns whether
 * both are zeros at every masked key. */
static bool differentiate_row(const plan *p, const sbi_call *worker, const row *r, size_t n,
                              float *weights, float *ds)
{
    size_t variant = worker->variant;
    const sbi_attention_loops *loops = sbi_attention_f32[variant];
    float *slopes = own_part(p, worker, SLOPES);
    row weighed = *r;
    find_weights(variant, p->call, &weighed, (sbi_key_range){0, n}, weights, slopes);
    if (weighed.range.first < weighed.range.end && isnan(weights[weighed.range.first]))
        fill(weights, 0, n, NAN);

    fill_unseen(loops, r, n, 0, ds);
    size_t first = r->range.first;
    const sbi_goal dot = sbi_goal_of(SB_DOT, SB_F32, r->range.end - first, 0);
    float mean = dot.count == 0
                     ? 0
                     : (float)sbi_reduce_row(variant, &dot, SB_F32, ds + first, weights + first);
    loops->softmax_gradient(n, weights, mean, ds);
    if (p->d->bias.data != NULL)
        sbi_stage(variant, 1, n, row_of(p->d->bias, r), sbi_rows_f32(ds, 0));
    if (p->call->softcap != 0) {
        fill_unseen(loops, r, n, 1, slopes);
        loops->multiply_by(n, slopes, ds);
    }
    return isfinite(mean);
}

static bool differentiate_tile(const block *b, const sbi_call *worker, tile t, const row *rows)
{
    const plan *p = b->plan;
    for (int side = OF_KEYS; side < SIDES; side++) {
        size_t features = features_of(p, side);
        const sbi_product product = {
            .m = t.count,
            .n = *t.end,
            .k = features,
            .alpha = side == OF_KEYS ? p->call->scale : 1,
            .a = sbi_rows_f32(side == OF_KEYS ? t.q : t.dy, (ptrdiff_t)features),
            .b = side == OF_KEYS ? b->keys_by_column : b->values_by_column,
            .y = sbi_rows_f32(side == OF_KEYS ? t.p : t.ds, (ptrdiff_t)p->pitch),
        };
        sbi_gemm(worker->variant, &product, own_part(p, worker, PRODUCT));
    }
    bool zeros = true;
    for (size_t i = 0; i < t.count; i++)
        zeros &=
            differentiate_row(p, worker, &rows[i], *t.end, t.p + i * p->pitch, t.ds + i * p->pitch);
    return zeros;
}

static void find_tile(void *context, const sbi_call *worker, size_t index, size_t one)
{
    (void)one;
    const block *b = context;
    const plan *p = b->plan;
    const sb_attention_options *o = p->call->options;
    size_t variant = worker->variant;
    tile t = tile_at(b, index);
    row rows[TILE_ROWS] = {{0}};
    *t.end = 0;
    for (size_t i = 0; i < t.count; i++) {
        rows[i] = (row){.batch = b->batch, .head = b->head, .query = t.first_query + i};
        find_keys(variant, p->call, &rows[i], own_part(p, worker, BIASES), i);
        *t.end = sbi_most(*t.end, rows[i].range.end);
    }
    sbi_stage(variant, t.count, o->head_size, sbi_rows_f32(t.q, (ptrdiff_t)o->head_size),
              row_of(p->call->q, rows));
    sbi_stage(variant, t.count, o->value_size, sbi_rows_f32(t.dy, (ptrdiff_t)o->value_size),
              row_of(p->call->y, rows));

    /* Keys that no row sees are left out, unless a zero there would meet an infinity or a NaN. */
    bool cuts = *t.end < o->keys && p->d->bias.data == NULL &&
                sbi_attention_f32[variant]->all_finite(t.count * o->head_size, t.q) &&
                sbi_attention_f32[variant]->all_finite(t.count * o->value_size, t.dy);
    if (!cuts || !differentiate_tile(b, worker, t, rows)) {
        *t.end = o->keys;
        differentiate_tile(b, worker, t, rows);
    }

    const sbi_product dq = {
        .m = t.count,
        .n = o->head_size,
        .k = *t.end,
        .alpha = p->call->scale,
        .a = sbi_rows_f32(t.ds, (ptrdiff_t)p->pitch),
        .b = b->keys_by_row,
        .y = row_of(p->d->q, rows),
    };
    sbi_gemm(variant, &dq, own_part(p, worker, PRODUCT));
}

static void extend_chains(void *context, const sbi_call *worker, size_t first_key, size_t keys)
{
    const block *b = context;
    const plan *p = b->plan;
    for (size_t index = 0; index * TILE_ROWS < b->queries; index++) {
        tile t = tile_at(b, index);
        for (int side = OF_KEYS; side < SIDES && first_key < *t.end; side++) {
            size_t features = features_of(p, side);
            const sbi_product product = {
                .m = features,
                .n = sbi_least(keys, *t.end - first_key),
                .k = t.count,
                .alpha = 1,
                .a =
                    sbi_transposed(sbi_rows_f32(side == OF_KEYS ? t.q : t.dy, (ptrdiff_t)features)),
                .b = sbi_rows_f32((side == OF_KEYS ? t.ds : t.p) + first_key, (ptrdiff_t)p->pitch),
                .y = sbi_from(chains_of(b, side), 0, first_key),
            };
            sbi_resume_gemm(worker->variant, &product, own_part(p, worker, PRODUCT));
        }
    }
}

/* Where the heads of a group leave their gradients to be summed. A plane is a head. */
static sbi_view by_head(const block *b, int side)
{
    const plan *p = b->plan;
    size_t keys = p->call->options->keys, features = features_of(p, side);
    sbi_view x = sbi_view_of(group_part(b, BY_HEAD), p->call->k.type, (ptrdiff_t)features, 1);
    x = sbi_from(x, 0, side == OF_KEYS ? 0 : p->group * keys * features_of(p, OF_KEYS));
    return sbi_stacked(x, 0, (ptrdiff_t)(keys * features));
}

static void run_head(const sbi_call *call, block *b)
{
    const plan *p = b->plan;
    const sb_attention_options *o = p->call->options;
    memset(group_part(b, CHAINS), 0, (o->head_size + o->value_size) * p->pitch * sizeof(float));
    size_t keys = sbi_round_up(sbi_pieces(o->keys + 1, p->tiles == 1 ? 1 : 2 * p->tiles), 64);
    for (b->first_query = 0; b->first_query < o->queries; b->first_query += b->queries) {
        b->queries = sbi_least(o->queries - b->first_query, p->tiles * TILE_ROWS);
        sbi_share(call, sbi_pieces(b->queries, TILE_ROWS), 1, find_tile, b);
        sbi_share(call, o->keys, keys, extend_chains, b);
    }
    for (size_t f = 0; f < o->head_size; f++)
        sbi_attention_f32[call->variant]->scale_by(o->keys, p->call->scale,
                                                   (float *)sbi_at(chains_of(b, OF_KEYS), f, 0));
}

/* In pieces too small for threads, which a task must not wait for. */
static void sum_heads(const sbi_call *call, const block *b, int side, sbi_view sums)
{
    enum { TERMS_AT_ONCE = 1 << 14 };
    const plan *p = b->plan;
    size_t keys = p->call->options->keys, features = features_of(p, side);
    size_t piece = 1 + TERMS_AT_ONCE / (1 + p->group * features);
    sbi_view terms = by_head(b, side);
    sbi_call alone = sbi_call_of(call->function, call->variant);
    for (size_t j = 0; j < keys && features > 0; j += piece)
        sbi_reduce_lines(&alone, &(sb_reduce_args){.operation = SB_SUM,
                                                   .type = sums.type,
                                                   .result_type = sums.type,
                                                   .outer = sbi_least(keys - j, piece),
                                                   .n = p->group,
                                                   .inner = features,
                                                   .x = sbi_at(terms, j, 0),
                                                   .x_strides = {terms.row, terms.plane, 1},
                                                   .result = sbi_at(sums, j, 0),
                                                   .result_strides = {sums.row, 0, 1}});
}

static void pack_keys_and_values(size_t variant, block *b, size_t kv_head)
{
    const sbi_attention *a = b->plan->call;
    const sb_attention_options *o = a->options;
    sbi_view k = sbi_matrix_of(a->k, b->batch, kv_head), v = sbi_matrix_of(a->v, b->batch, kv_head);
    if (o->keys > 0 && o->value_size > 0)
        b->values_by_column = sbi_gemm_pack(variant, o->value_size, o->keys, sbi_transposed(v),
                                            group_part(b, VALUES_BY_COLUMN));
    if (o->keys == 0 || o->head_size == 0)
        return;
    b->keys_by_column = sbi_gemm_pack(variant, o->head_size, o->keys, sbi_transposed(k),
                                      group_part(b, KEYS_BY_COLUMN));
    b->keys_by_row = sbi_gemm_pack(variant, o->keys, o->head_size, k, group_part(b, KEYS_BY_ROW));
    if (o->causal != SB_CAUSAL_NONE || o->mask != NULL || o->bias != NULL)
        sbi_attention_f32[variant]->keep_finite(
            o->keys * sbi_round_up(o->head_size, (size_t)b->keys_by_row.row),
            group_part(b, KEYS_BY_ROW));
}

static void run_group(void *context, const sbi_call *worker, size_t index, size_t one)
{
    (void)one;
    const plan *p = context;
    const sb_attention_options *o = p->call->options;
    size_t kv_head = index % o->kv_heads;
    block b = {.plan = p,
               .scratch = p->shared != NULL ? p->shared : worker->scratch + p->own_bytes,
               .batch = index / o->kv_heads};
    const sbi_view results[SIDES] = {sbi_matrix_of(p->d->k, b.batch, kv_head),
                                     sbi_matrix_of(p->d->v, b.batch, kv_head)};
    pack_keys_and_values(worker->variant, &b, kv_head);
    for (size_t h = 0; h < p->group; h++) {
        b.head = kv_head * p->group + h;
        run_head(worker, &b);
        for (int side = OF_KEYS; side < SIDES; side++)
            sbi_stage(worker->variant, o->keys, features_of(p, side),
                      p->group == 1 ? results[side] : sbi_matrix_of(by_head(&b, side), 0, h),
                      sbi_transposed(chains_of(&b, side)));
    }
    for (int side = OF_KEYS; p->group != 1 && side < SIDES; side++)
        sum_heads(worker, &b, side, results[side]);
}

/* Returns the size of them all. */
static size_t lay_out(size_t parts, const size_t *bytes, size_t *offsets)
{
    size_t total = 0;
    for (size_t i = 0; i < parts; i++)
        offsets[i] = sbi_add_part(&total, bytes[i], 1);
    return total;
}

/* Returns the size of a group's. */
static size_t lay_out_scratch(plan *p)
{
    const sb_attention_options *o = p->call->options;
    size_t rows = sbi_least(TILE_ROWS, o->queries), row_bytes = p->pitch * sizeof(float);
    size_t features = o->head_size + o->value_size, widest = sbi_most(o->head_size, o->value_size);
    size_t for_scores = sbi_gemm_scratch_bytes(SB_F32, rows, o->keys, widest);
    size_t for_dq = sbi_gemm_scratch_bytes(SB_F32, rows, o->head_size, o->keys);
    size_t for_chains = sbi_gemm_scratch_bytes(SB_F32, widest, o->keys, rows);
    const size_t own[OWN_PARTS] = {
        [BIASES] = (o->mask != NULL || o->bias != NULL ? rows : 0) * row_bytes,
        [SLOPES] = row_bytes,
        [PRODUCT] = sbi_most(sbi_most(for_scores, for_dq), for_chains),
    };
    const size_t in_tile[TILE_PARTS] = {
        [QUERIES] = rows * o->head_size * sizeof(float),
        [DY] = rows * o->value_size * sizeof(float),
        [WEIGHTS] = rows * row_bytes,
        [DS] = rows * row_bytes,
        [END] = sizeof(size_t),
    };
    p->own_bytes = lay_out(OWN_PARTS, own, p->own);
    p->tile_bytes = lay_out(TILE_PARTS, in_tile, p->in_tile);
    const size_t in_group[GROUP_PARTS] = {
        [KEYS_BY_COLUMN] = sbi_gemm_packed_bytes(SB_F32, o->head_size, o->keys),
        [VALUES_BY_COLUMN] = sbi_gemm_packed_bytes(SB_F32, o->value_size, o->keys),
        [KEYS_BY_ROW] = sbi_gemm_packed_bytes(SB_F32, o->keys, o->head_size),
        [CHAINS] = features * row_bytes,
        [BY_HEAD] =
            sbi_times(p->group == 1 ? 0 : p->group, o->keys * features * (size_t)p->call->k.size),
        [TILES] = sbi_times(p->tiles, p->tile_bytes),
    };
    return lay_out(GROUP_PARTS, in_group, p->in_group);
}

sb_status sbi_run_attention_backward(sbi_call *call, const sbi_attention *a,
                                     const sbi_attention_gradients *d)
{
    const sb_attention_options *o = a->options;
    plan p = {
        .call = a, .d = d, .group = o->heads / o->kv_heads, .tiles = 1, .pitch = pitch_of(o->keys)};
    size_t groups = o->batch * o->kv_heads, tiles = sbi_pieces(o->queries, TILE_ROWS);
    size_t for_query = o->keys * (3 * o->head_size + 2 * o->value_size);
    sbi_choose_threads(call, sbi_times(o->batch * o->heads * o->queries, for_query), GRAIN);
    if (groups < sbi_least(call->threads, tiles) && for_query >= GRAIN / TILE_ROWS)
        p.tiles = sbi_least(call->threads, tiles);

    sbi_small_scratch small;
    size_t group_bytes = lay_out_scratch(&p);
    if (p.tiles == 1) {
        if (sbi_reserve(call, &small, groups, p.own_bytes + group_bytes, 0) == NULL)
            return SB_ERROR_MEMORY;
        sbi_share(call, groups, 1, run_group, &p);
        return SB_OK;
    }
    p.shared = sbi_reserve(call, &small, p.tiles, p.own_bytes, group_bytes);
    if (p.shared == NULL)
        return SB_ERROR_MEMORY;
    for (size_t index = 0; index < groups; index++)
        run_group(&p, call, index, 1);
    return SB_OK;
}
