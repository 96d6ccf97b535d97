/* What all distributions share: checks, chunks, and slices of words. */
#ifndef SBI_RANDOM_PLAN_H
#define SBI_RANDOM_PLAN_H

#include "src/frame/check.h"
#include "src/frame/work.h"
#include "src/random/loops.h"

SBI_VARIANT_TABLE(const sbi_philox_loops, sbi_philox);

/* Elements that a task handles at once, on its stack: a multiple of twice any target's lanes. */
enum { SBI_CHUNK = 512 };

/* Room for a chunk of the longest words, and for the rest of the blocks at both its ends. */
typedef struct {
    uint64_t words[SBI_CHUNK + 4] SBI_ALIGNED;
} sbi_word_buffer;

/* The elements that a public function was asked for. */
typedef struct {
    size_t n;
    sb_stream stream;
    uint64_t offset;
} sbi_slice;

/* Fails if the slice passes the stream's end. */
SBI_EXTERN sb_status sbi_check_slice(const char *function, const sbi_slice *slice);

/* The same, and checks y, which receives its elements. */
SBI_INLINE sb_status sbi_check_draw(const char *function, const sbi_slice *slice, void *y, int size)
{
    const sbi_array array = {"y", SBI_OUTPUT, sbi_integers_at(y, size, 0, 1), {1, 1, 1, slice->n}};
    return sbi_check_arrays(function, 1, &array) != SB_OK ? SB_ERROR_ARGUMENT
                                                          : sbi_check_slice(function, slice);
}

/* Runs the task on chunks that cover n elements, on several threads if n is large. */
SBI_EXTERN void sbi_draw_chunks(sbi_call *call, size_t n, size_t chunk, sbi_task *task,
                                void *context);

/* Reads the source as words of `size` bytes (2, 4 or 8), and returns where in the buffer word
 * `first` is. `count` words follow, which must fit in SBI_CHUNK * 8 bytes. */
SBI_EXTERN const void *sbi_draw_words(size_t variant, const sbi_source *source, size_t size,
                                      uint64_t first, size_t count, sbi_word_buffer *buffer);

/* The four words of one block. */
SBI_EXTERN void sbi_draw_block(const sbi_source *source, uint64_t index, uint32_t *words);

/* One word of 4 or 8 bytes. */
SBI_EXTERN uint64_t sbi_draw_word(const sbi_source *source, size_t size, uint64_t index);

#endif
