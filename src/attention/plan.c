/* Attention by tiles of queries, each against all the keys that it can see.
 *
 * The query heads that share a key head are taken together: row r of such a group is query
 * r / group of its head r % group. A tile of rows is two products with a softmax between them.
 *
 * The second product also runs over masked keys that lie among the others, with weights of +0. That
 * leaves each chain as it was, unless the value is infinite or NaN; so a row that comes out with a
 * NaN is summed again, over its unmasked keys alone.
 */
#include "src/attention/plan.h"

#include "src/attention/queries.h"

/* The parts of a thread's scratch. */
enum { QUERIES, SCORES, BIASES, RESULTS, VALUE, PACKED_KEYS, PACKED_VALUES, PRODUCT, PARTS };

typedef struct {
    const sbi_attention *call;
    size_t variant;
    size_t group;  /* query heads a key head */
    size_t rows;   /* of a group */
    size_t slices; /* items of work a group: each takes every so many tiles */
    bool packs;    /* keys and values serve enough tiles to be worth packing once */
    size_t pitch;  /* between rows of scores, and of biases */
    size_t offsets[PARTS];
} plan;

/* One group, in one thread's scratch. */
typedef struct {
    const plan *plan;
    char *scratch;
    size_t batch;
    size_t kv_head;
    sbi_view keys; /* transposed */
    sbi_view values;
} group;

static float *part(const group *g, int which)
{
    return (float *)(g->scratch + g->plan->offsets[which]);
}

/* Describes the tile's rows and stages their queries. Returns the keys that any of them sees. */
static sbi_key_range begin_tile(const group *g, size_t first_row, size_t count, row *rows)
{
    const plan *p = g->plan;
    const sb_attention_options *o = p->call->options;
    sbi_key_range seen = {o->keys, 0};
    for (size_t i = 0; i < count; i++) {
        row *r = &rows[i];
        r->head = g->kv_head * p->group + (first_row + i) % p->group;
        r->query = (first_row + i) / p->group;
        r->batch = g->batch;
        find_keys(p->variant, p->call, r, part(g, BIASES), i);
        if (r->range.first < r->range.end) {
            seen.first = sbi_least(seen.first, r->range.first);
            seen.end = seen.end > r->range.end ? seen.end : r->range.end;
        }
        sbi_stage(p->variant, 1, o->head_size, sbi_rows_f32(part(g, QUERIES) + i * o->head_size, 0),
                  row_of(p->call->q, r));
    }
    return seen;
}

static void find_scores(const group *g, size_t count, sbi_key_range seen)
{
    const plan *p = g->plan;
    size_t head_size = p->call->options->head_size;
    size_t first = p->packs ? 0 : seen.first; /* a packed matrix starts at its first column */
    const sbi_product scores = {
        .m = count,
        .n = seen.end - first,
        .k = head_size,
        .alpha = p->call->scale,
        .a = sbi_rows_f32(part(g, QUERIES), (ptrdiff_t)head_size),
        .b = sbi_from(g->keys, 0, first),
        .y = sbi_rows_f32(part(g, SCORES) + first, (ptrdiff_t)p->pitch),
    };
    sbi_gemm(p->variant, &scores, part(g, PRODUCT));
}

static void weigh_values(const group *g, size_t count, sbi_key_range seen)
{
    const plan *p = g->plan;
    size_t value_size = p->call->options->value_size;
    const sbi_product results = {
        .m = count,
        .n = value_size,
        .k = seen.end - seen.first,
        .alpha = 1,
        .a = sbi_rows_f32(part(g, SCORES) + seen.first, (ptrdiff_t)p->pitch),
        .b = sbi_from(g->values, seen.first, 0),
        .y = sbi_rows_f32(part(g, RESULTS), (ptrdiff_t)value_size),
    };
    sbi_gemm(p->variant, &results, part(g, PRODUCT));
}

static void weigh_unmasked_values(const group *g, const row *r, const float *weights, float *y)
{
    const plan *p = g->plan;
    const sbi_attention_loops *loops = sbi_attention_f32[p->variant];
    size_t n = p->call->options->value_size;
    sbi_view values = sbi_matrix_of(p->call->v, g->batch, g->kv_head);
    memset(y, 0, n * sizeof *y);
    for (size_t j = r->range.first; j < r->range.end; j++) {
        if (r->bias != NULL && r->bias[j] == -INFINITY)
            continue;
        loops->add_weighted(
            n, weights[j],
            sbi_dense_row(p->variant, n, sbi_from(values, j, 0), SB_F32, part(g, VALUE)), y);
    }
    loops->end_chains(n, y);
}

static void run_tile(const group *g, size_t first_row, size_t count)
{
    const plan *p = g->plan;
    size_t value_size = p->call->options->value_size;
    row rows[TILE_ROWS];
    sbi_key_range seen = begin_tile(g, first_row, count, rows);
    if (seen.first < seen.end) {
        find_scores(g, count, seen);
        for (size_t i = 0; i < count; i++)
            find_weights(p->variant, p->call, &rows[i], seen, part(g, SCORES) + i * p->pitch, NULL);
        weigh_values(g, count, seen);
    }
    for (size_t i = 0; i < count; i++) {
        const row *r = &rows[i];
        float *y = part(g, RESULTS) + i * value_size;
        if (r->range.first == r->range.end ||
            sbi_attention_f32[p->variant]->holds_nan(value_size, y))
            weigh_unmasked_values(g, r, part(g, SCORES) + i * p->pitch, y);
        sbi_stage(p->variant, 1, value_size, row_of(p->call->y, r), sbi_rows_f32(y, 0));
    }
}

static void run_slice(void *context, const sbi_call *worker, size_t item, size_t one)
{
    (void)one;
    const plan *p = context;
    const sb_attention_options *o = p->call->options;
    size_t batch = item / p->slices / o->kv_heads, kv_head = item / p->slices % o->kv_heads;
    group g = {p,
               worker->scratch,
               batch,
               kv_head,
               sbi_transposed(sbi_matrix_of(p->call->k, batch, kv_head)),
               sbi_matrix_of(p->call->v, batch, kv_head)};
    if (p->packs) {
        size_t keys = causal_end(o, o->queries - 1);
        g.keys = sbi_gemm_pack(p->variant, o->head_size, keys, g.keys, part(&g, PACKED_KEYS));
        g.values =
            sbi_gemm_pack(p->variant, keys, o->value_size, g.values, part(&g, PACKED_VALUES));
    }
    for (size_t r = item % p->slices * TILE_ROWS; r < p->rows; r += p->slices * TILE_ROWS)
        run_tile(&g, r, sbi_least(TILE_ROWS, p->rows - r));
}

/* Returns its size. */
static size_t lay_out_scratch(plan *p)
{
    const sb_attention_options *o = p->call->options;
    size_t tile = sbi_least(TILE_ROWS, p->rows);
    size_t for_scores = sbi_gemm_scratch_bytes(SB_F32, tile, o->keys, o->head_size);
    size_t for_results = sbi_gemm_scratch_bytes(SB_F32, tile, o->value_size, o->keys);
    const size_t bytes[PARTS] = {
        [QUERIES] = tile * o->head_size * sizeof(float),
        [SCORES] = tile * p->pitch * sizeof(float),
        [BIASES] = (o->mask != NULL || o->bias != NULL ? tile : 0) * p->pitch * sizeof(float),
        [RESULTS] = tile * o->value_size * sizeof(float),
        [VALUE] = o->value_size * sizeof(float),
        [PACKED_KEYS] = p->packs ? sbi_gemm_packed_bytes(SB_F32, o->head_size, o->keys) : 0,
        [PACKED_VALUES] = p->packs ? sbi_gemm_packed_bytes(SB_F32, o->keys, o->value_size) : 0,
        [PRODUCT] = sbi_most(for_scores, for_results),
    };
    size_t total = 0;
    for (size_t i = 0; i < PARTS; i++)
        p->offsets[i] = sbi_add_part(&total, bytes[i], 1);
    return total;
}

sb_status sbi_run_attention(sbi_call *call, const sbi_attention *a)
{
    const sb_attention_options *o = a->options;
    plan p = {.call = a, .variant = call->variant, .group = o->heads / o->kv_heads};
    p.rows = p.group * o->queries;
    p.pitch = pitch_of(o->keys);

    size_t groups = o->batch * o->kv_heads;
    size_t tiles = sbi_pieces(p.rows, TILE_ROWS);
    sbi_choose_threads(call, sbi_times(groups * p.rows, o->keys * (o->head_size + o->value_size)),
                       GRAIN);
    p.slices = call->threads == 1
                   ? 1
                   : sbi_least(tiles, sbi_pieces(SBI_PIECES_PER_THREAD * call->threads, groups));
    p.packs = tiles > p.slices && o->keys > 0 && o->head_size > 0;

    sbi_small_scratch small;
    if (sbi_reserve(call, &small, groups * p.slices, lay_out_scratch(&p), 0) == NULL)
        return SB_ERROR_MEMORY;
    sbi_share(call, groups * p.slices, 1, run_slice, &p);
    return SB_OK;
}
