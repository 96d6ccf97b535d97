/* A pool that serves one call at a time. A caller that finds it taken works alone, so no caller
 * ever waits for another, nor for a worker that has not woken yet.
 *
 * The caller offers seats at its job. A worker takes a seat, drains the job and leaves. Between
 * jobs it polls for a moment before it sleeps, since a model's calls come microseconds apart and
 * waking a thread takes tens of them.
 */
#define _POSIX_C_SOURCE 200809L
#include "src/base/os.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>

enum { POLL_NANOSECONDS = 300000, POLLS_PER_YIELD = 32, STACK_BYTES = 4 << 20 };

/* `crew` counts free seats in its upper half, and seated workers in its lower half. */
enum { SEAT = 1 << 16, SEATED = SEAT - 1 };

static struct {
    atomic_uint crew SBI_ALIGNED;
    atomic_bool closing;
    sb_task *drain;
    void *job;

    atomic_bool available SBI_ALIGNED; /* whoever clears it owns `started` and `workers` */
    atomic_size_t sleepers;
    pthread_mutex_t mutex;
    pthread_cond_t offered;
    pthread_cond_t finished;
    size_t started;
    pthread_t workers[SB_MAX_THREADS];
} pool;

static bool worker_is_wanted(void)
{
    return pool.crew >= SEAT || pool.closing;
}

static bool job_is_finished(void)
{
    return pool.crew == 0;
}

static int64_t nanoseconds(void)
{
    struct timespec now = {0, 0};
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static void relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}

/* Whether the condition came true within a moment. Yields, in case threads outnumber CPUs. */
static bool poll_for(bool (*condition)(void))
{
    int64_t deadline = nanoseconds() + POLL_NANOSECONDS;
    do {
        for (int i = 0; i < POLLS_PER_YIELD; i++) {
            if (condition())
                return true;
            relax();
        }
        (void)sched_yield();
    } while (nanoseconds() < deadline);
    return false;
}

static void sleep_until(bool (*condition)(void), pthread_cond_t *change)
{
    (void)pthread_mutex_lock(&pool.mutex);
    while (!condition())
        (void)pthread_cond_wait(change, &pool.mutex);
    (void)pthread_mutex_unlock(&pool.mutex);
}

static void wake(size_t threads, pthread_cond_t *change)
{
    (void)pthread_mutex_lock(&pool.mutex);
    for (size_t i = 0; i < threads; i++)
        (void)pthread_cond_signal(change);
    (void)pthread_mutex_unlock(&pool.mutex);
}

static bool take_seat(void)
{
    unsigned crew = pool.crew;
    while (crew >= SEAT)
        if (atomic_compare_exchange_weak(&pool.crew, &crew, crew - SEAT + 1))
            return true;
    return false;
}

/* Whoever comes back from the job has found it empty, so the free seats go. */
static void drain_job(void)
{
    pool.drain(pool.job, 0);
    pool.crew &= SEATED;
}

static void *work(void *unused)
{
    while (!pool.closing) {
        if (take_seat()) {
            drain_job();
            if (--pool.crew == 0)
                wake(1, &pool.finished);
        } else if (!poll_for(worker_is_wanted)) {
            pool.sleepers++;
            sleep_until(worker_is_wanted, &pool.offered);
            pool.sleepers--;
        }
    }
    return unused;
}

/* Starts as many of the missing workers as the system allows. They leave the program's signals to
 * its own threads, faults apart. */
static void start_workers(size_t wanted)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return;
    (void)pthread_attr_setstacksize(&attributes, STACK_BYTES);

    sigset_t blocked;
    sigset_t earlier;
    (void)sigfillset(&blocked);
    for (size_t i = 0; i < SBI_COUNT(faults); i++)
        (void)sigdelset(&blocked, faults[i]);
    (void)pthread_sigmask(SIG_SETMASK, &blocked, &earlier);
    while (pool.started < wanted &&
           pthread_create(&pool.workers[pool.started], &attributes, work, NULL) == 0)
        pool.started++;
    (void)pthread_sigmask(SIG_SETMASK, &earlier, NULL);
    (void)pthread_attr_destroy(&attributes);
}

static void offer_seats(size_t wanted)
{
    if (pool.started < wanted)
        start_workers(wanted);
    size_t seats = pool.started < wanted ? pool.started : wanted;
    pool.crew = (unsigned)seats * SEAT;
    size_t awake = pool.started - pool.sleepers;
    if (awake < seats)
        wake(seats - awake, &pool.offered);
}

void sbi_pool_run(size_t threads, sb_task *drain, void *job)
{
    if (!atomic_exchange(&pool.available, false)) {
        drain(job, 0);
        return;
    }
    /* Workers read the job from this thread's stack, so it must not be cancelled meanwhile. */
    int cancel_state = 0;
    (void)pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pool.drain = drain;
    pool.job = job;
    offer_seats(threads - 1);
    drain_job();
    if (!poll_for(job_is_finished))
        sleep_until(job_is_finished, &pool.finished);
    pool.available = true;
    (void)pthread_setcancelstate(cancel_state, &cancel_state);
}

/* Also runs in a forked child, which has none of the parent's workers or callers. */
static void reset_pool(void)
{
    pool.crew = 0;
    pool.closing = false;
    pool.sleepers = 0;
    pool.started = 0;
    pool.available = pthread_mutex_init(&pool.mutex, NULL) == 0 &&
                     pthread_cond_init(&pool.offered, NULL) == 0 &&
                     pthread_cond_init(&pool.finished, NULL) == 0;
}

__attribute__((constructor)) static void open_pool(void)
{
    if (pthread_atfork(NULL, NULL, reset_pool) == 0)
        reset_pool();
}

/* Workers must be gone before dlclose() unmaps their code. If a call is under way, the process is
 * exiting instead, and they can stay. */
__attribute__((destructor)) static void close_pool(void)
{
    if (!atomic_exchange(&pool.available, false))
        return;
    pool.closing = true;
    wake(pool.started, &pool.offered);
    for (size_t i = 0; i < pool.started; i++)
        (void)pthread_join(pool.workers[i], NULL);
}
