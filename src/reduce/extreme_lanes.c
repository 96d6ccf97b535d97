/* Lane unit: minima, maxima and their indices. */
#define LANES_DEPTH 1
#include "kernels/reduce/rank.h"

#include "src/base/lanes/across.h"
#include "src/base/lanes/spans.h"
#include "src/reduce/loops.h"

enum { ROWS_AT_ONCE = 8 };

/* The greatest rank among n >= LANES elements, from floating-point maxima. A maximum is negative
 * only if every element is, which settles the sign of a zero. The last vector overlaps the others.
 */
SBI_INLINE vu64 best_ranks(sb_type type, bool least, size_t n, const char *x)
{
    double flip = least ? -0.0 : 0.0;
    vf64 best = splat(-(double)INFINITY);
    vf64 signs = best;
    m64 nan = is_nan(best);
    for (size_t i = 0; i < n; i += LANES) {
        vf64 v = bit_xor(load_as_f64(type, x, whole_span(sbi_least(i, n - LANES))), flip);
        best = greater(v, best);
        signs = bit_and(signs, v);
        nan = either(nan, is_nan(v));
    }
    return rank_of(choose(nan, (double)NAN, copy_sign(best, signs)), false);
}

/* Challenges one leader with the first `count` lanes. */
SBI_INLINE void challenge_with_lanes(vu64 ranks, size_t count, size_t start, uint64_t *best_rank,
                                     uint64_t *best_index)
{
    uint64_t lanes[MAX_LANES];
    store(lanes, ranks);
    for (size_t k = 0; k < count; k++) {
        bool wins = (int64_t)lanes[k] > (int64_t)*best_rank;
        *best_rank = wins ? lanes[k] : *best_rank;
        *best_index = wins ? start + k : *best_index;
    }
}

SBI_INLINE void row_of_type(sb_type type, bool least, const sbi_lines *block, size_t start,
                            uint64_t *best_rank, uint64_t *best_index)
{
    size_t n = block->n;
    const char *x = block->x.data;
    if (n < LANES) {
        vu64 ranks = rank_of(load_as_f64(type, x, partial_span(0, n)), least);
        challenge_with_lanes(ranks, n, start, best_rank, best_index);
        return;
    }
    uint64_t rank = NO_RANK;
    uint64_t lane = 0;
    challenge_with_lanes(best_ranks(type, least, n, x), LANES, 0, &rank, &lane);
    if ((int64_t)rank <= (int64_t)*best_rank)
        return;
    for (size_t i = 0;; i += LANES) {
        size_t at = sbi_least(i, n - LANES);
        vu64 ranks = rank_of(load_as_f64(type, x, whole_span(at)), least);
        if (any(eq(ranks, rank))) {
            challenge_with_lanes(ranks, LANES, start + at, best_rank, best_index);
            return;
        }
    }
}

static void extreme_row(bool least, const sbi_lines *block, size_t start, sbi_leaders *leaders,
                        size_t first)
{
    uint64_t rank = leaders->ranks[first];
    uint64_t index = leaders->indices[first];
    if (block->x.type == SB_F64)
        row_of_type(SB_F64, least, block, start, &rank, &index);
    else if (block->x.type == SB_F32)
        row_of_type(SB_F32, least, block, start, &rank, &index);
    else
        row_of_type(block->x.type, least, block, start, &rank, &index);
    leaders->ranks[first] = rank;
    leaders->indices[first] = index;
}

SBI_INLINE void columns_of_type(sb_type type, bool least, const sbi_lines *block, size_t start,
                                uint64_t *best_ranks, uint64_t *best_indices)
{
    const size_t width = block->width;
    const sbi_view x = sbi_view_of(block->x.data, type, 1, block->x.column);
    for (size_t begin = 0; begin < block->n; begin += ROWS_AT_ONCE) {
        size_t end = sbi_least(begin + ROWS_AT_ONCE, block->n);
        FOR_EACH_SPAN(s, width, {
            vu64 best = load(best_ranks + s.at);
            vu64 index = load(best_indices + s.at);
            for (size_t i = begin; i < end; i++) {
                vu64 rank = rank_of(load_as_f64(type, sbi_at(x, 0, i), s), least);
                m64 wins = lt_signed(best, rank);
                best = choose(wins, rank, best);
                index = choose(wins, (uint64_t)(start + i), index);
            }
            store(best_ranks + s.at, best);
            store(best_indices + s.at, index);
        });
    }
}

static void extreme_columns(bool least, const sbi_lines *block, size_t start, sbi_leaders *leaders,
                            size_t first)
{
    uint64_t *ranks = leaders->ranks + first;
    uint64_t *indices = leaders->indices + first;
    if (block->x.type == SB_F64)
        columns_of_type(SB_F64, least, block, start, ranks, indices);
    else if (block->x.type == SB_F32)
        columns_of_type(SB_F32, least, block, start, ranks, indices);
    else
        columns_of_type(block->x.type, least, block, start, ranks, indices);
}

SBI_DEFINE const sbi_extreme_loops SBI_PER_VARIANT(sbi_extremes) = {extreme_row, extreme_columns};
