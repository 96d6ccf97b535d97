#include "src/random/plan.h"

#include <inttypes.h>
#include <string.h>

/* In elements: some tens of microseconds of the quickest distribution, and a multiple of any chunk.
 */
enum { GRAIN = 1 << 15 };

sb_status sbi_check_slice(const char *function, const sbi_slice *slice)
{
    if (slice->n > 0 && slice->n - 1 > UINT64_MAX - slice->offset)
        return sbi_fail(SB_ERROR_ARGUMENT,
                        "%s: %zu elements from offset %" PRIu64 " pass the stream's end at 2^64",
                        function, slice->n, slice->offset);
    return SB_OK;
}

typedef struct {
    size_t chunk;
    sbi_task *task;
    void *context;
} chunks;

static void draw_piece(void *context, const sbi_call *worker, size_t first, size_t count)
{
    const chunks *c = context;
    for (size_t done = 0; done < count; done += c->chunk)
        c->task(c->context, worker, first + done, sbi_least(count - done, c->chunk));
}

void sbi_draw_chunks(sbi_call *call, size_t n, size_t chunk, sbi_task *task, void *context)
{
    sbi_choose_threads(call, n, GRAIN);
    sbi_share(call, n, GRAIN, draw_piece, &(chunks){chunk, task, context});
}

/* The block that holds a word; *skipped is the bytes before it there. */
static uint64_t block_of(size_t size, uint64_t index, size_t *skipped)
{
    *skipped = (size_t)(index * size % 16);
    return index >> (4 - __builtin_ctz((unsigned)size));
}

const void *sbi_draw_words(size_t variant, const sbi_source *source, size_t size, uint64_t first,
                           size_t count, sbi_word_buffer *buffer)
{
    size_t skipped;
    uint64_t block = block_of(size, first, &skipped);
    sbi_philox[variant]->run(source, block, (skipped + count * size + 15) / 16, buffer->words);
    return (const char *)buffer->words + skipped;
}

/* The scalar loop is the quickest for one block. */
void sbi_draw_block(const sbi_source *source, uint64_t index, uint32_t *words)
{
    uint64_t block[2];
    sbi_philox[SBI_BASELINE_VARIANT]->run(source, index, 1, block);
    memcpy(words, block, sizeof block);
}

uint64_t sbi_draw_word(const sbi_source *source, size_t size, uint64_t index)
{
    size_t skipped;
    uint32_t words[4];
    sbi_draw_block(source, block_of(size, index, &skipped), words);
    const uint32_t *word = words + skipped / 4;
    return size == 8 ? (uint64_t)word[1] << 32 | word[0] : word[0];
}
