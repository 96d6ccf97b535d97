/* The runner of every family's work.
 *
 *     static sb_status body(sbi_call *call, void *arguments)
 *     {
 *         ...checks...
 *         sbi_choose_threads(call, n, GRAIN);
 *         sbi_small_scratch small;                       only if it needs scratch
 *         if (sbi_reserve(call, &small, ...) == NULL)
 *             return SB_ERROR_MEMORY;
 *         sbi_share(call, n, piece, task, &plan);
 *         return SB_OK;
 *     }
 *
 * The public function is `return sbi_run(__func__, body, &arguments)`. No result may depend on
 * the threads or the pieces. */
#ifndef SBI_FRAME_WORK_H
#define SBI_FRAME_WORK_H

#include "samebits/threads.h"
#include "src/base/sizes.h"
#include "src/base/target.h"

typedef struct {
    const char *function; /* the public one, for messages */
    size_t variant;
    size_t threads; /* that it may use; 1 in a worker */
    size_t grain;
    char *scratch;        /* this thread's */
    size_t scratch_bytes; /* from one thread's to the next */
    void *allocated;
} sbi_call;

/* A call on one thread and without a guard: enough for work on integers that needs no scratch. */
static inline sbi_call sbi_call_of(const char *function, size_t variant)
{
    sbi_call call = {function, variant, 1, 1, NULL, 0, NULL};
    return call;
}

/* Runs the body inside the guard, then frees its scratch and restores errno. */
typedef sb_status sbi_body(sbi_call *call, void *arguments);
SBI_EXTERN sb_status sbi_run(const char *function, sbi_body *body, void *arguments);

/* Allows a thread for each grain of the work, which should be some microseconds. */
static inline void sbi_choose_threads(sbi_call *call, size_t work, size_t grain)
{
    call->grain = grain;
    if (work >= 2 * grain)
        call->threads = sbi_least(sb_threads(), work / grain);
}

/* Several a thread, so that a slow one holds the others up less. */
enum { SBI_PIECES_PER_THREAD = 4 };

/* How many pieces to cut this much of the call's work into. */
static inline size_t sbi_piece_count(const sbi_call *call, size_t work)
{
    if (call->threads == 1)
        return 1;
    return sbi_most(1, sbi_least(call->threads * SBI_PIECES_PER_THREAD, work / call->grain));
}

/* How many of n items, which hold that work, go in each: a multiple of `unit`, or all. */
static inline size_t sbi_piece_size(const sbi_call *call, size_t work, size_t n, size_t unit)
{
    return call->threads == 1 ? n : sbi_round_up(sbi_pieces(n, sbi_piece_count(call, work)), unit);
}

enum { SBI_CACHE_LINE = 64 };
#define SBI_TOO_MANY_BYTES ((size_t)1 << 60)

/* Lays scratch out: adds whole cache lines to *bytes, and returns where they start. The total
 * sticks at a size that sbi_reserve() refuses. */
static inline size_t sbi_add_part(size_t *bytes, size_t count, size_t size)
{
    size_t start = *bytes;
    size_t more =
        sbi_round_up(sbi_least(sbi_times(count, size), SBI_TOO_MANY_BYTES), SBI_CACHE_LINE);
    *bytes = sbi_least(start + more, SBI_TOO_MANY_BYTES);
    return start;
}

/* Room on the body's stack, which spares small calls an allocation. */
typedef struct {
    char bytes[32 << 10] SBI_ALIGNED;
} sbi_small_scratch;

/* Once in a call: gives each thread `own` bytes of scratch, and returns `shared` more for all. Both
 * are whole cache lines. It allows at most `tasks` threads, and fewer while memory is short. If
 * even one thread's cannot be had, it records the failure and returns null. */
SBI_EXTERN char *sbi_reserve(sbi_call *call, sbi_small_scratch *small, size_t tasks, size_t own,
                             size_t shared);

/* Frees a call's scratch. sbi_run() does so itself; this is for a body's copy of its call. */
SBI_EXTERN void sbi_release(sbi_call *call);

/* Does items first to first + count - 1. It must not wait for another task. */
typedef void sbi_task(void *context, const sbi_call *worker, size_t first, size_t count);

SBI_EXTERN void sbi_share_on_threads(const sbi_call *call, size_t n, size_t piece, sbi_task *task,
                                     void *context);

/* Covers n items with tasks of `piece` each, and returns when all are done. Threads take the next
 * as they become free. A single piece keeps the call's threads, and may share its own work. */
SBI_INLINE void sbi_share(const sbi_call *call, size_t n, size_t piece, sbi_task *task,
                          void *context)
{
    if (call->threads > 1 && n > piece)
        sbi_share_on_threads(call, n, piece, task, context);
    else
        for (size_t first = 0; first < n; first += piece)
            task(context, call, first, sbi_least(n - first, piece));
}

#endif
