/* Lane unit: blocks of Philox. */
#define LANES_DEPTH 2
#include "kernels/random/philox.h"
#include "src/random/loops.h"

/* Writes the first `count` blocks of a vector. */
SBI_INLINE void write_blocks(const sbi_source *source, vu64 low, vu64 high, size_t count,
                             uint64_t *blocks)
{
    uint64_t usage = (uint64_t)source->attempt << 8 | source->purpose;
    uint64_t id = source->stream.id[2];
    vu64 rest;
    vu64 first = philox(low, high, splat(usage), splat(id), source->stream.id, &rest);
    if (SBI_LIKELY(count >= LANES)) {
        store_pairs(blocks, first, rest);
        return;
    }
    uint64_t whole[2 * MAX_LANES];
    store_pairs(whole, first, rest);
    memcpy(blocks, whole, 16 * count);
}

/* The counter's second word is constant here, which spares part of the first two rounds. */
static void run_without_carry(sbi_source source, uint64_t first, size_t count, uint64_t *blocks)
{
    vu64 low = add(join_words(UINT32_C(0), lane_index()), first);
    for (size_t i = 0; i < count; i += LANES) {
        write_blocks(&source, low, splat(first >> 32), count - i, blocks + 2 * i);
        low = add(low, LANES);
    }
}

static void run(const sbi_source *source, uint64_t first, size_t count, void *blocks)
{
    for (size_t done = 0; done < count;) {
        uint64_t until_carry = (UINT64_C(1) << 32) - (uint32_t)(first + done);
        size_t some = count - done < until_carry ? count - done : (size_t)until_carry;
        run_without_carry(*source, first + done, some, (uint64_t *)blocks + 2 * done);
        done += some;
    }
}

static void listed(const sbi_source *source, size_t count, const uint64_t *list, void *blocks)
{
    const sbi_source copy = *source;
    for (size_t i = 0; i < count; i += LANES) {
        vu64 index = load_first(list + i, count - i, UINT64_C(0));
        write_blocks(&copy, index, shift_right(index, 32), count - i, (uint64_t *)blocks + 2 * i);
    }
}

SBI_DEFINE const sbi_philox_loops SBI_PER_VARIANT(sbi_philox) = {run, listed};
