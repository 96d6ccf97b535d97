/* What the drivers of all distributions share: checks, the guard, threads, and slices of words. */
#ifndef SBI_RANDOM_PLAN_H
#define SBI_RANDOM_PLAN_H

#include "src/base/sizes.h"
#include "src/base/status.h"
#include "src/random/loops.h"

/* Elements that a driver handles at once, on its stack: a multiple of twice any target's lanes. */
enum { SBI_CHUNK = 512 };

/* Room for a chunk of the longest words, and for the rest of the blocks at both its ends. */
typedef struct {
    uint64_t words[SBI_CHUNK + 4] SBI_ALIGNED;
} sbi_word_buffer;

/* The elements that a public function was asked for. */
typedef struct {
    const char *function;
    size_t n;
    sb_stream stream;
    uint64_t offset;
} sbi_slice;

/* Fails if the slice passes the stream's end, or is not empty and has no array. */
SBI_EXTERN sb_status sbi_check_slice(const sbi_slice *slice, const void *array, const char *name);

SBI_EXTERN sb_status sbi_check_type(const char *function, sb_type type);

/* Fails unless 0 <= p <= 1. Needs the guard. */
SBI_EXTERN sb_status sbi_check_probability(const char *function, const char *name, double p);

/* Runs call(context) inside the guard. */
SBI_EXTERN sb_status sbi_guarded(sb_status (*call)(void *context), void *context);

/* Calls work(context, start, count) on pieces that cover n elements, on several threads if n is
 * large. Each piece has `longest` elements, a power of two, except the last. */
typedef void sbi_piece(const void *context, size_t start, size_t count);
SBI_EXTERN void sbi_in_pieces(size_t n, size_t longest, sbi_piece *work, const void *context);

/* The loops of the target in use. */
SBI_EXTERN const sbi_philox_loops *sbi_philox_now(void);

/* Reads the source as words of `size` bytes (2, 4 or 8), and returns where in the buffer word
 * `first` is. `count` words follow, which must fit in SBI_CHUNK * 8 bytes. */
SBI_EXTERN const void *sbi_draw_words(const sbi_source *source, size_t size, uint64_t first,
                                      size_t count, sbi_word_buffer *buffer);

/* The four words of one block. */
SBI_EXTERN void sbi_draw_block(const sbi_source *source, uint64_t index, uint32_t *words);

/* One word of 4 or 8 bytes. */
SBI_EXTERN uint64_t sbi_draw_word(const sbi_source *source, size_t size, uint64_t index);

#endif
