/* What both passes know of a query: where its rows lie, and which keys it sees. */
#ifndef SBI_ATTENTION_QUERIES_H
#define SBI_ATTENTION_QUERIES_H

#include <math.h>
#include <string.h>

#include "src/attention/loops.h"
#include "src/attention/plan.h"
#include "src/linalg/internal.h"
#include "src/rows/loops.h"

SBI_VARIANT_TABLE(const sbi_softmax_loops, sbi_softmax_f32);
SBI_VARIANT_TABLE(const sbi_attention_loops, sbi_attention_f32);

enum {
    TILE_ROWS = 48,
    GRAIN = 1 << 19 /* multiply-adds */
};

typedef struct {
    size_t batch, head, query;
    const float *bias; /* by key, or null */
    sbi_key_range range;
} row;

/* The floats from one row of scores to the next: an odd number of lines. */
static inline size_t pitch_of(size_t keys)
{
    return (sbi_round_up(keys * sizeof(float), SBI_CACHE_LINE) | SBI_CACHE_LINE) / sizeof(float);
}

SBI_INLINE sbi_view row_of(sbi_view x, const row *r)
{
    return sbi_from(sbi_matrix_of(x, r->batch, r->head), r->query, 0);
}

static inline size_t causal_end(const sb_attention_options *o, size_t query)
{
    size_t later_queries = o->queries - 1 - query;
    if (o->causal == SB_CAUSAL_START)
        return sbi_least(query + 1, o->keys);
    return o->causal == SB_CAUSAL_END ? o->keys - sbi_least(later_queries, o->keys) : o->keys;
}

/* The mask and the bias of the first n keys as one row of floats, in this memory if need be. */
static inline const float *merged_bias(size_t variant, const sbi_attention *a, const row *r,
                                       size_t n, float *memory)
{
    if (a->mask.data == NULL)
        return sbi_dense_row(variant, n, row_of(a->bias, r), SB_F32, memory);
    if (a->bias.data != NULL)
        sbi_stage(variant, 1, n, sbi_rows_f32(memory, 0), row_of(a->bias, r));
    else
        memset(memory, 0, n * sizeof *memory);
    sbi_view mask = row_of(a->mask, r);
    for (ptrdiff_t j = 0; j < (ptrdiff_t)n; j++) {
        float bias = memory[j];
        memory[j] = mask.data[j * mask.column] != 0 ? bias : -INFINITY;
    }
    return memory;
}

/* Sets the row's bias and range. With a mask or a bias, it may use this slot of `biases`. */
static inline void find_keys(size_t variant, const sbi_attention *a, row *r, float *biases,
                             size_t slot)
{
    r->range = (sbi_key_range){0, causal_end(a->options, r->query)};
    r->bias = NULL;
    if (a->bias.data == NULL && a->mask.data == NULL)
        return;
    r->bias = merged_bias(variant, a, r, r->range.end, biases + slot * pitch_of(a->options->keys));
    r->range = sbi_attention_f32[variant]->unmasked_range(r->range.end, r->bias);
}

/* Turns a row's scores into weights, which are +0 for the other keys among `seen`. If all its
 * scores are -inf, its range becomes empty. `slopes` is that of cap_scores(), by key. */
static inline void find_weights(size_t variant, const sbi_attention *a, row *r, sbi_key_range seen,
                                float *scores, float *slopes)
{
    size_t first = r->range.first, n = r->range.end - first;
    float *own = scores + first;
    if (a->softcap != 0)
        sbi_attention_f32[variant]->cap_scores(n, a->softcap, own, slopes ? slopes + first : NULL);
    if (r->bias != NULL)
        sbi_attention_f32[variant]->add_bias(n, r->bias + first, own);
    if (n == 0 || !sbi_softmax_f32[variant]->softmax(n, own, own))
        r->range = (sbi_key_range){seen.first, seen.first};
    memset(scores + seen.first, 0, (r->range.first - seen.first) * sizeof *scores);
    memset(scores + r->range.end, 0, (seen.end - r->range.end) * sizeof *scores);
}

#endif
