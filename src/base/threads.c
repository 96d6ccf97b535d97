/* The thread count, the caller's executor, and the sharing out of tasks. */
#define _GNU_SOURCE
#include "src/base/threads.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/base/guard.h"
#include "src/base/pool.h"
#include "src/base/status.h"

typedef struct {
    sb_executor *run; /* null for the pool */
    void *context;
} executor_choice;

static atomic_size_t thread_count; /* 0 until first read or set */
static executor_choice chosen;
static pthread_mutex_t chosen_mutex = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool inside_task;

static void lock_choice(void)
{
    (void)pthread_mutex_lock(&chosen_mutex);
}

static void unlock_choice(void)
{
    (void)pthread_mutex_unlock(&chosen_mutex);
}

__attribute__((constructor)) static void hold_choice_across_forks(void)
{
    (void)pthread_atfork(lock_choice, unlock_choice, unlock_choice);
}

static size_t usable_cpus(void)
{
    int saved_errno = errno;
    long cpus = sysconf(_SC_NPROCESSORS_ONLN);
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        cpus = CPU_COUNT(&allowed);
#endif
    errno = saved_errno;
    return cpus < 1 ? 1 : cpus > SB_MAX_THREADS ? SB_MAX_THREADS : (size_t)cpus;
}

/* 0 if the text is not a number of threads. */
static size_t parse_threads(const char *text)
{
    if (text == NULL || *text == '\0')
        return 1;
    if (text[strspn(text, "0123456789")] != '\0')
        return 0;
    unsigned long threads = strtoul(text, NULL, 10);
    return threads > SB_MAX_THREADS ? 0 : threads == 0 ? usable_cpus() : threads;
}

static SBI_NOINLINE size_t choose_first_count(void)
{
    int saved_errno = errno;
    const char *wish = getenv("SAMEBITS_THREADS");
    size_t granted = parse_threads(wish);

    /* Of the threads that race here, only the winner warns. */
    size_t unset = 0;
    if (atomic_compare_exchange_strong(&thread_count, &unset, granted == 0 ? 1 : granted) &&
        granted == 0)
        (void)fprintf(stderr,
                      "samebits: SAMEBITS_THREADS=%.64s is not a number from 0 to %d; using 1\n",
                      wish, SB_MAX_THREADS);
    errno = saved_errno;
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
    lock_choice();
    chosen = choice;
    thread_count = threads == 0 ? usable_cpus() : threads;
    unlock_choice();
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

size_t sbi_thread_count(void)
{
    size_t threads = sb_threads();
    return threads > 1 && inside_task ? 1 : threads;
}

typedef struct {
    sb_task *task;
    void *context;
    size_t tasks;
    atomic_size_t next;
} shared_job;

static void run_guarded(sb_task *task, void *context, size_t index)
{
    sbi_guard guard;
    sbi_guard_enter(&guard);
    task(context, index);
    sbi_guard_leave(&guard);
}

static void drain(void *shared, size_t unused)
{
    (void)unused;
    shared_job *job = shared;
    int saved_errno = errno;
    inside_task = true;
    for (size_t index = job->next++; index < job->tasks; index = job->next++)
        run_guarded(job->task, job->context, index);
    inside_task = false;
    errno = saved_errno;
}

static void share(shared_job *job)
{
    lock_choice();
    executor_choice executor = chosen;
    size_t threads = thread_count;
    unlock_choice();

    if (threads > job->tasks)
        threads = job->tasks;
    if (executor.run == NULL) {
        sbi_pool_run(threads, drain, job);
    } else {
        executor.run(executor.context, threads, drain, job);
        drain(job, 0);
    }
}

void sbi_parallel(size_t tasks, void (*task)(void *context, size_t index), void *context)
{
    int saved_errno = errno;
    if (tasks > 1 && sbi_thread_count() > 1) {
        share(&(shared_job){task, context, tasks, 0});
    } else {
        for (size_t index = 0; index < tasks; index++)
            run_guarded(task, context, index);
    }
    errno = saved_errno;
}
