/* Calls from many threads and from forked children. */
#include "support.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 4, LENGTH = 67, CHILDREN = 24, CHILD_SECONDS = 60 };

static atomic_int waiting = THREADS;
static atomic_int wrong;
static atomic_bool stop;

/* PyTorch gives this input one result in a full vector, and another in the tail. */
static void compute(void)
{
    float x[LENGTH];
    for (int i = 0; i < LENGTH; i++)
        x[i] = 0.06770703196525574F;
    sb_sigmoid_f32(LENGTH, x, x);
    for (int i = 0; i < LENGTH; i++)
        if (f32_bits(x[i]) != 0x3f0454e3)
            wrong++;
}

/* A barrier would wake the threads one by one. */
static void *compute_together(void *unused)
{
    waiting--;
    while (waiting > 0)
        sched_yield();
    compute();
    return unused;
}

static void *compute_until_stopped(void *unused)
{
    while (!stop)
        compute();
    return unused;
}

static void start_threads(pthread_t threads[THREADS], void *(*work)(void *))
{
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, work, NULL) != 0)
            abort();
}

static void join_threads(const pthread_t threads[THREADS])
{
    stop = true;
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void assert_right_in_child(void (*work)(void))
{
    pid_t child = fork();
    if (child == 0) {
        alarm(CHILD_SECONDS);
        work();
        _exit(wrong != 0);
    }
    int status = -1;
    cr_assert(child > 0 && waitpid(child, &status, 0) == child);
    cr_assert_eq(status, 0, "the child ended with status 0x%x", (unsigned)status);
}

static void race(void)
{
    pthread_t threads[THREADS];
    start_threads(threads, compute_together);
    join_threads(threads);
}

/* This process never calls the library, so each child makes a first call afresh. */
Test(threads, a_race_on_the_first_call_gives_the_right_bits)
{
    for (int i = 0; i < CHILDREN; i++)
        assert_right_in_child(race);
}

Test(threads, a_child_forked_amid_calls_can_compute)
{
    pthread_t threads[THREADS];
    start_threads(threads, compute_until_stopped);
    for (int i = 0; i < CHILDREN; i++)
        assert_right_in_child(compute);
    join_threads(threads);
    cr_assert_eq(wrong, 0);
}

Test(threads, the_target_may_change_amid_calls)
{
    pthread_t threads[THREADS];
    start_threads(threads, compute_until_stopped);
    for (int round = 0; round < 2000; round++)
        for (size_t t = 0; use_target(t); t++)
            compute();
    join_threads(threads);
    cr_assert_eq(wrong, 0);
}

static void *fail_here(void *unused)
{
    if (*sb_last_error() != '\0' || sb_set_target("theirs") == SB_OK)
        wrong++;
    return unused;
}

Test(threads, each_thread_has_its_own_last_error)
{
    pthread_t threads[THREADS];
    cr_assert_eq(sb_set_target("mine"), SB_ERROR_TARGET);
    start_threads(threads, fail_here);
    join_threads(threads);
    cr_assert_eq(wrong, 0);
    cr_assert_not_null(strstr(sb_last_error(), "mine"));
}
