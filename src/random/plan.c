#include "src/random/plan.h"

#include <inttypes.h>
#include <string.h>

#include "src/base/guard.h"
#include "src/base/threads.h"

SBI_VARIANT_TABLE(const sbi_philox_loops, sbi_philox);

/* Elements in one thread's task: some tens of microseconds of the quickest distribution. */
enum { TASK_LENGTH = 1 << 16 };

sb_status sbi_check_slice(const sbi_slice *slice, const void *array, const char *name)
{
    if (slice->n == 0)
        return SB_OK;
    if (array == NULL)
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: %s is null", slice->function, name);
    if (slice->n - 1 > UINT64_MAX - slice->offset)
        return sbi_fail(SB_ERROR_ARGUMENT,
                        "%s: %zu elements from offset %" PRIu64 " pass the stream's end at 2^64",
                        slice->function, slice->n, slice->offset);
    return SB_OK;
}

sb_status sbi_check_type(const char *function, sb_type type)
{
    if (sb_type_size(type) == 0)
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: %d is not a type", function, (int)type);
    return SB_OK;
}

sb_status sbi_check_probability(const char *function, const char *name, double p)
{
    if (!(p >= 0 && p <= 1))
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: the %s %.17g is not in [0, 1]", function, name, p);
    return SB_OK;
}

SBI_NOINLINE sb_status sbi_guarded(sb_status (*call)(void *context), void *context)
{
    sbi_guard guard;
    sbi_guard_enter(&guard);
    sb_status status = call(context);
    sbi_guard_leave(&guard);
    return status;
}

typedef struct {
    size_t n, longest;
    sbi_piece *work;
    const void *context;
} pieces;

static void run_task(void *context, size_t task)
{
    const pieces *all = context;
    size_t start = task * TASK_LENGTH;
    size_t end = start + sbi_least(all->n - start, TASK_LENGTH);
    for (; start < end; start += all->longest)
        all->work(all->context, start, sbi_least(end - start, all->longest));
}

void sbi_in_pieces(size_t n, size_t longest, sbi_piece *work, const void *context)
{
    pieces all = {n, longest, work, context};
    if (n <= TASK_LENGTH)
        run_task(&all, 0);
    else
        sbi_parallel((n - 1) / TASK_LENGTH + 1, run_task, &all);
}

const sbi_philox_loops *sbi_philox_now(void)
{
    return sbi_philox[sbi_variant()];
}

/* The block that holds a word; *skipped is the bytes before it there. */
static uint64_t block_of(size_t size, uint64_t index, size_t *skipped)
{
    *skipped = (size_t)(index * size % 16);
    return index >> (4 - __builtin_ctz((unsigned)size));
}

const void *sbi_draw_words(const sbi_source *source, size_t size, uint64_t first, size_t count,
                           sbi_word_buffer *buffer)
{
    size_t skipped;
    uint64_t block = block_of(size, first, &skipped);
    sbi_philox_now()->run(source, block, (skipped + count * size + 15) / 16, buffer->words);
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
