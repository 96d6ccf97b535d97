#include "src/frame/work.h"

#include <errno.h>
#include <stdatomic.h>

#include "src/base/guard.h"
#include "src/base/os.h"
#include "src/base/status.h"
#include "src/base/threads.h"

void sbi_release(sbi_call *call)
{
    if (call->allocated != NULL)
        sbi_free(call->allocated);
}

SBI_NOINLINE sb_status sbi_run(const char *function, sbi_body *body, void *arguments)
{
    int saved_errno = errno;
    sbi_call call = sbi_call_of(function, sbi_variant());
    sbi_guard guard;
    sbi_guard_enter(&guard, call.variant);
    sb_status status = body(&call, arguments);
    sbi_guard_leave(&guard);
    sbi_release(&call);
    errno = saved_errno;
    return status;
}

char *sbi_reserve(sbi_call *call, sbi_small_scratch *small, size_t tasks, size_t own, size_t shared)
{
    for (size_t threads = sbi_least(call->threads, tasks); threads > 0; threads /= 2) {
        size_t bytes = shared;
        /* A page between two threads keeps each one's prefetching out of the other's lines. */
        size_t stride = own + (threads > 1 && own > 0 ? 4096 : 0);
        (void)sbi_add_part(&bytes, threads, stride);
        char *memory = small->bytes;
        if (bytes > sizeof small->bytes) {
            /* Aligned by hand: glibc's aligned_alloc is slower, and reuses freed blocks badly. */
            call->allocated =
                bytes < SBI_TOO_MANY_BYTES ? sbi_allocate(bytes + SBI_CACHE_LINE) : NULL;
            if (call->allocated == NULL)
                continue;
            memory = (char *)call->allocated + -(uintptr_t)call->allocated % SBI_CACHE_LINE;
        }
        call->threads = threads;
        call->scratch = memory + shared;
        call->scratch_bytes = stride;
        return memory;
    }
    (void)sbi_fail(SB_ERROR_MEMORY, "%s: no memory for %zu bytes of scratch", call->function,
                   own + shared);
    return NULL;
}

typedef struct {
    const sbi_call *call;
    size_t n, piece;
    sbi_task *task;
    void *context;
    atomic_size_t next; /* item */
    atomic_size_t workers;
} job;

/* A thread that comes too late takes no scratch, so there is enough for those that do. */
static void drain(void *shared, size_t unused)
{
    (void)unused;
    job *j = shared;
    size_t first = atomic_fetch_add(&j->next, j->piece);
    if (first >= j->n)
        return;
    sbi_call worker = *j->call;
    worker.threads = 1;
    if (worker.scratch != NULL)
        worker.scratch += j->workers++ * worker.scratch_bytes;

    int saved_errno = errno;
    sbi_guard guard;
    sbi_guard_enter(&guard, worker.variant);
    for (; first < j->n; first = atomic_fetch_add(&j->next, j->piece))
        j->task(j->context, &worker, first, sbi_least(j->n - first, j->piece));
    sbi_guard_leave(&guard);
    errno = saved_errno;
}

void sbi_share_on_threads(const sbi_call *call, size_t n, size_t piece, sbi_task *task,
                          void *context)
{
    job shared = {call, n, piece, task, context, 0, 0};
    sbi_on_threads(sbi_least(call->threads, sbi_pieces(n, piece)), drain, &shared);
}
