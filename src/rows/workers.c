#include "src/rows/workers.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "src/base/guard.h"
#include "src/base/status.h"
#include "src/base/threads.h"

enum { STACK_BYTES = 8192 };

typedef struct {
    const sbi_work *work;
    char *scratch;
    atomic_size_t next_item;
} crew;

static void take_items(void *context, size_t worker)
{
    crew *shared = context;
    const sbi_work *work = shared->work;
    char *scratch = shared->scratch + worker * work->scratch_bytes;
    size_t item = 0;
    while ((item = atomic_fetch_add(&shared->next_item, 1)) < work->items)
        work->run(work->context, item, scratch);
}

static void work_alone(const sbi_work *work, void *scratch)
{
    sbi_guard guard;
    sbi_guard_enter(&guard);
    for (size_t item = 0; item < work->items; item++)
        work->run(work->context, item, scratch);
    sbi_guard_leave(&guard);
}

void *sbi_scratch_block(size_t count, size_t bytes)
{
    size_t total = 0;
    if (__builtin_mul_overflow(count, bytes, &total) || total > PTRDIFF_MAX)
        return NULL;
    int saved = errno;
    void *block = aligned_alloc(64, sbi_whole_lines(total + 1));
    errno = saved;
    return block;
}

sb_status sbi_run_work(const char *caller, const sbi_work *work)
{
    size_t workers = work->threads < work->items ? work->threads : work->items;
    char *block = workers > 1 ? sbi_scratch_block(workers, work->scratch_bytes) : NULL;
    if (block != NULL) {
        crew shared = {work, block, 0};
        sbi_parallel(workers, take_items, &shared);
    } else if (work->scratch_bytes <= STACK_BYTES) {
        double stack[STACK_BYTES / sizeof(double)] SBI_ALIGNED;
        work_alone(work, stack);
    } else {
        block = sbi_scratch_block(1, work->scratch_bytes);
        if (block == NULL)
            return sbi_fail(SB_ERROR_MEMORY, "%s: no memory for %zu bytes of scratch", caller,
                            work->scratch_bytes);
        work_alone(work, block);
    }
    free(block);
    return SB_OK;
}
