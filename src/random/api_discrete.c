/* Raw bits, bounded integers, permutations and shuffles. None needs floating point, or the guard.
 */
#include <inttypes.h>
#include <string.h>

#include "src/random/plan.h"

__extension__ typedef unsigned __int128 uint128;

typedef struct {
    sbi_slice slice;
    int64_t low;
    uint64_t range;
    void *y;
} request;

/* Whole blocks go straight to the output. */
static void fill_bits(void *context, const sbi_call *worker, size_t start, size_t count)
{
    const request *r = context;
    const sbi_source source = {r->slice.stream, SBI_FOR_BITS, 0};
    uint64_t first = r->slice.offset + start;
    uint32_t *y = (uint32_t *)r->y + start;
    size_t head = sbi_least(count, (0 - first) % 4);
    size_t blocks = (count - head) / 4;
    size_t tail = (count - head) % 4;
    uint32_t words[4];
    if (head > 0) {
        sbi_draw_block(&source, first / 4, words);
        memcpy(y, words + first % 4, head * sizeof *y);
    }
    sbi_philox[worker->variant]->run(&source, (first + head) / 4, blocks, y + head);
    if (tail > 0) {
        sbi_draw_block(&source, (first + head) / 4 + blocks, words);
        memcpy(y + count - tail, words, tail * sizeof *y);
    }
}

sb_status sb_random_bits(size_t n, sb_stream stream, uint64_t offset, uint32_t *y)
{
    request r = {.slice = {n, stream, offset}, .y = y};
    sbi_call call = sbi_call_of(__func__, sbi_variant());
    sb_status status = sbi_check_draw(__func__, &r.slice, y, sizeof *y);
    if (status == SB_OK)
        sbi_draw_chunks(&call, n, 1 << 14, fill_bits, &r);
    return status;
}

/* Lemire's method: the high half of word * range, unless the low half is among the 2^64 mod range
 * values that would favour some results. `word` is the first attempt's. */
static inline uint64_t below(const sbi_source *source, uint64_t index, uint64_t word,
                             uint64_t range)
{
    uint128 product = (uint128)word * range;
    if (SBI_UNLIKELY((uint64_t)product < range)) {
        sbi_source retry = *source;
        for (uint64_t surplus = (0 - range) % range; (uint64_t)product < surplus;) {
            retry.attempt++;
            product = (uint128)sbi_draw_word(&retry, 8, index) * range;
        }
    }
    return (uint64_t)(product >> 64);
}

static void fill_integers(void *context, const sbi_call *worker, size_t start, size_t count)
{
    const request r = *(const request *)context;
    const sbi_source source = {r.slice.stream, SBI_FOR_INTEGERS, 0};
    uint64_t first = r.slice.offset + start;
    sbi_word_buffer buffer;
    const uint64_t *words = sbi_draw_words(worker->variant, &source, 8, first, count, &buffer);
    int64_t *y = (int64_t *)r.y + start;
    for (size_t i = 0; i < count; i++)
        y[i] = (int64_t)((uint64_t)r.low + below(&source, first + i, words[i], r.range));
}

sb_status sb_random_integers(size_t n, sb_stream stream, uint64_t offset, int64_t low, int64_t high,
                             int64_t *y)
{
    if (low >= high)
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: the range [%" PRId64 ", %" PRId64 ") is empty",
                        __func__, low, high);
    request r = {{n, stream, offset}, low, (uint64_t)high - (uint64_t)low, y};
    sbi_call call = sbi_call_of(__func__, sbi_variant());
    sb_status status = sbi_check_draw(__func__, &r.slice, y, sizeof *y);
    if (status == SB_OK)
        sbi_draw_chunks(&call, n, SBI_CHUNK, fill_integers, &r);
    return status;
}

SBI_INLINE void swap_bytes(char *a, char *b, size_t size)
{
    char held[2][8];
    memcpy(held[0], a, size);
    memcpy(held[1], b, size);
    memcpy(a, held[1], size);
    memcpy(b, held[0], size);
}

static inline void swap_items(char *a, char *b, size_t size)
{
    size_t done = 0;
    for (; size - done >= 8; done += 8)
        swap_bytes(a + done, b + done, 8);
    for (; size - done >= 4; done += 4)
        swap_bytes(a + done, b + done, 4);
    for (; done < size; done++)
        swap_bytes(a + done, b + done, 1);
}

/* Fisher and Yates's method, from the front. */
static void shuffle(const sbi_slice *slice, size_t size, char *items)
{
    const sbi_source source = {slice->stream, SBI_FOR_PERMUTATION, 0};
    size_t variant = sbi_variant();
    sbi_word_buffer buffer;
    for (size_t start = 0; start < slice->n; start += SBI_CHUNK) {
        size_t count = sbi_least(slice->n - start, SBI_CHUNK);
        const uint64_t *words =
            sbi_draw_words(variant, &source, 8, slice->offset + start, count, &buffer);
        for (size_t i = start; i < start + count; i++) {
            size_t j = below(&source, slice->offset + i, words[i - start], i + 1);
            swap_items(items + i * size, items + j * size, size);
        }
    }
}

sb_status sb_random_permutation(size_t n, sb_stream stream, uint64_t offset, int64_t *y)
{
    const sbi_slice slice = {n, stream, offset};
    sb_status status = sbi_check_draw(__func__, &slice, y, sizeof *y);
    if (status != SB_OK)
        return status;
    for (size_t i = 0; i < n; i++)
        y[i] = (int64_t)i;
    shuffle(&slice, sizeof *y, (char *)y);
    return SB_OK;
}

sb_status sb_random_shuffle(size_t n, size_t size, sb_stream stream, uint64_t offset, void *items)
{
    if (size == 0)
        return SB_OK;
    const sbi_slice slice = {n, stream, offset};
    const sbi_array array = {
        "items", SBI_OUTPUT, sbi_integers_at(items, 1, (ptrdiff_t)size, 1), {1, 1, n, size}};
    if (sbi_check_arrays(__func__, 1, &array) != SB_OK ||
        sbi_check_slice(__func__, &slice) != SB_OK)
        return SB_ERROR_ARGUMENT;
    shuffle(&slice, size, items);
    return SB_OK;
}
