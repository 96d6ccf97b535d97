/* The thread count, and the caller's executor. */
#include "src/base/threads.h"

#include <errno.h>
#include <stdatomic.h>

#include "src/base/dropin.h"
#include "src/base/os.h"
#include "src/base/status.h"

typedef struct {
    sb_executor *run; /* null for the pool */
    void *context;
} executor_choice;

static atomic_size_t thread_count; /* 0 until first read or set */
static executor_choice chosen;

/* 0 if the text is not a number of threads. */
static size_t parse_threads(const char *text)
{
    size_t threads = 0;
    for (; *text >= '0' && *text <= '9' && threads <= SB_MAX_THREADS; text++)
        threads = 10 * threads + (size_t)(*text - '0');
    return *text != '\0' || threads > SB_MAX_THREADS ? 0
           : threads == 0                            ? sbi_usable_cpus()
                                                     : threads;
}

static SBI_NOINLINE size_t choose_first_count(void)
{
    const char *wish = sbi_setting("SAMEBITS_THREADS");
    size_t granted = wish != NULL ? parse_threads(wish) : 1;

    /* Of the threads that race here, only the winner warns. */
    size_t unset = 0;
    if (atomic_compare_exchange_strong(&thread_count, &unset, granted == 0 ? 1 : granted) &&
        granted == 0)
        sbi_warn("samebits: SAMEBITS_THREADS=%.64s is not a number from 0 to %d; using 1\n", wish,
                 SB_MAX_THREADS);
    return thread_count;
}

size_t sb_threads(void)
{
    size_t threads = atomic_load_explicit(&thread_count, memory_order_relaxed);
    return SBI_LIKELY(threads != 0) ? threads : choose_first_count();
}

static sb_status set_threads(const char *caller, size_t threads, executor_choice choice)
{
    if (threads > SB_MAX_THREADS)
        return sbi_fail(SB_ERROR_ARGUMENT, "%s: %zu threads are more than the limit of %d", caller,
                        threads, SB_MAX_THREADS);
    sbi_lock();
    chosen = choice;
    thread_count = threads == 0 ? sbi_usable_cpus() : threads;
    sbi_unlock();
    if (samebits_blas_follow_threads != NULL)
        samebits_blas_follow_threads(threads, choice.run, choice.context);
    return SB_OK;
}

sb_status sb_set_threads(size_t threads)
{
    return set_threads("sb_set_threads", threads, (executor_choice){NULL, NULL});
}

sb_status sb_set_executor(size_t threads, sb_executor *executor, void *context)
{
    if (executor == NULL)
        return sbi_fail(SB_ERROR_ARGUMENT, "sb_set_executor: the executor is null; "
                                           "sb_set_threads goes back to the library's threads");
    return set_threads("sb_set_executor", threads, (executor_choice){executor, context});
}

void sbi_on_threads(size_t threads, sb_task *drain, void *job)
{
    int saved_errno = errno;
    sbi_lock();
    executor_choice executor = chosen;
    size_t allowed = thread_count;
    sbi_unlock();

    if (threads > allowed)
        threads = allowed;
    if (executor.run == NULL) {
        sbi_pool_run(threads, drain, job);
    } else {
        executor.run(executor.context, threads, drain, job);
        drain(job, 0);
    }
    errno = saved_errno;
}
