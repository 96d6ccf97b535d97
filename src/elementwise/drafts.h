/* Runs a draft (kernels/f32_drafts) over an array, and the usual kernel on what it leaves open.
 *
 * Most vectors of a draft are decided, but a branch on that could not be predicted, and would redo
 * all the lanes for one. So the draft only notes its open lanes, and those of a whole chunk are
 * then packed into a few vectors. */
#ifndef SBI_ELEMENTWISE_DRAFTS_H
#define SBI_ELEMENTWISE_DRAFTS_H

#include "src/base/lanes/words.h"
#include "src/base/sizes.h"
#include "src/elementwise/plan.h"
#include "src/frame/map.h"

enum {
    GROUP = 64, /* lanes whose bits fill one word; a multiple of LANES */
    DRAFT_CHUNK = 4096,
    PACKED_ONE_IN = 8,           /* with more open lanes, their groups are redone whole */
    UNDRAFTED = 2 * DRAFT_CHUNK, /* and the next so many elements get no draft */
    MOST_PACKED = DRAFT_CHUNK / PACKED_ONE_IN
};

/* A queue of the groups that have open lanes: where each starts, and a bit for each such lane. */
typedef struct {
    size_t groups, lanes;
    uint64_t bits[MOST_PACKED + 1];
    uint32_t places[MOST_PACKED + 1];
} open_lanes;

/* Drafts the elements from `first` to `end`, in whole groups, and adds to the queue. */
typedef void draft_loop(size_t first, size_t end, const float *x, float *y, open_lanes *open);

SBI_INLINE void draft_groups(vf32 (*draft)(vf32, m32 *), size_t first, size_t end, const float *x,
                             float *y, open_lanes *open)
{
    size_t groups = open->groups, lanes = open->lanes;
    for (size_t at = first; at < end; at += GROUP) {
        uint64_t decided_bits = 0;
        UNROLL(4)
        for (size_t i = 0; i < GROUP; i += LANES) {
            m32 decided;
            store(y + at + i, draft(load(x + at + i), &decided));
            decided_bits |= bits_of_mask(decided) << i;
        }
        open->bits[groups] = ~decided_bits;
        open->places[groups] = (uint32_t)at;
        groups += ~decided_bits != 0;
        lanes += (size_t)__builtin_popcountll(~decided_bits);
    }
    open->groups = groups;
    open->lanes = lanes;
}

/* Each step takes one lane from the first group, and puts what is left of that group at the end of
 * the queue; so only the loop's end is hard to predict. */
SBI_INLINE void redo_packed(open_lanes *open, const float *x, float *y, sbi_loop *usual)
{
    float packed[MOST_PACKED + MAX_LANES] SBI_ALIGNED;
    size_t count = open->lanes;
    for (size_t i = 0, end = open->groups; i < count; i++) {
        uint64_t bits = open->bits[i];
        open->bits[end] = bits & (bits - 1);
        open->places[end] = open->places[i];
        end += (bits & (bits - 1)) != 0;
        open->places[i] += (uint32_t)__builtin_ctzll(bits);
        packed[i] = x[open->places[i]];
    }
    store(packed + count, splat(0.5F));
    usual(sbi_round_up(count, LANES), packed, NULL, packed);
    for (size_t i = 0; i < count; i++)
        y[open->places[i]] = packed[i];
}

/* Decided lanes keep the draft's result here too, so that a proof sees every one. */
SBI_INLINE void redo_groups(const open_lanes *open, const float *x, float *y, sbi_loop *usual)
{
    for (size_t g = 0; g < open->groups; g++) {
        float redone[GROUP] SBI_ALIGNED;
        float *drafted = y + open->places[g];
        usual(GROUP, x + open->places[g], NULL, redone);
        for (size_t i = 0; i < GROUP; i += LANES) {
            m32 is_open = mask_of_bits(open->bits[g] >> i);
            store(drafted + i, choose(is_open, load(redone + i), load(drafted + i)));
        }
    }
}

/* Does the first SBI_LEAST_DRAFTED elements, and the rest of the *n if few of those are open.
 * Leaves the number done in *n, and returns whether the draft was worth its time. */
SBI_INLINE bool draft_chunk(size_t *n, const float *x, float *y, draft_loop *draft, sbi_loop *usual)
{
    const size_t probe = SBI_LEAST_DRAFTED;
    float copy[DRAFT_CHUNK] SBI_ALIGNED;
    if (x == y)
        x = (const float *)memcpy(copy, x, *n * sizeof *x);
    open_lanes open;
    open.groups = open.lanes = 0;
    draft(0, probe, x, y, &open);
    if (open.lanes <= probe / PACKED_ONE_IN)
        draft(probe, *n, x, y, &open);
    else
        *n = probe;

    bool few = open.lanes <= *n / PACKED_ONE_IN;
    if (!few)
        redo_groups(&open, x, y, usual);
    else if (open.lanes > 0)
        redo_packed(&open, x, y, usual);
    return few;
}

/* n is a multiple of LANES. */
static SBI_NOINLINE void map_with_draft(size_t n, const float *x, float *y, draft_loop *draft,
                                        sbi_loop *usual)
{
    size_t done = 0;
    while (n - done >= SBI_LEAST_DRAFTED) {
        size_t count = sbi_least(n - done, DRAFT_CHUNK) / GROUP * GROUP;
        bool paid = draft_chunk(&count, x + done, y + done, draft, usual);
        done += count;
        if (!paid) {
            count = sbi_least(n - done, UNDRAFTED);
            usual(count, x + done, NULL, y + done);
            done += count;
        }
    }
    usual(n - done, x + done, NULL, y + done);
}

/* The same as DEFINE_MAP, for a function that has a draft. One lane gains nothing from it. */
#define DEFINE_DRAFTED_MAP(f)                                                                      \
    DEFINE_VECTORS(f##_usual, f##_f32, float, 1)                                                   \
    static void f##_drafts(size_t first, size_t end, const float *x, float *y, open_lanes *open)   \
    {                                                                                              \
        draft_groups(f##_draft, first, end, x, y, open);                                           \
    }                                                                                              \
    static void f##_f32_vectors(size_t n, const void *a, const void *b, void *y)                   \
    {                                                                                              \
        if (LANES == 1 || n < SBI_LEAST_DRAFTED)                                                   \
            f##_usual(n, a, b, y);                                                                 \
        else                                                                                       \
            map_with_draft(n, (const float *)a, (float *)y, f##_drafts, f##_usual);                \
    }                                                                                              \
    DEFINE_LOOP(f##_f32, float, float)

#endif
