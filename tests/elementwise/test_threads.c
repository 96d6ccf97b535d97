/* Calls from many threads and from forked children. A plain program, since Criterion does not start
 * under ThreadSanitizer. */
#include "targets.h"
#include "tools/common/element.h"

#include <pthread.h>
#include <samebits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 4, LENGTH = 67, CHILDREN = 24, CHILD_SECONDS = 60 };

static atomic_int waiting = THREADS;
static atomic_bool stop;

static void require(bool holds, const char *what)
{
    if (holds)
        return;
    (void)fprintf(stderr, "expected that %s\n", what);
    _exit(EXIT_FAILURE);
}

/* PyTorch gives this input one result in a full vector, and another in the tail. */
static void compute(void)
{
    float x[LENGTH];
    for (int i = 0; i < LENGTH; i++)
        x[i] = 0.06770703196525574F;
    sb_sigmoid_f32(LENGTH, x, x);
    for (size_t i = 0; i < LENGTH; i++) {
        unsigned got = (unsigned)element_load(sizeof *x, x, i);
        if (got != 0x3f0454e3)
            (void)fprintf(stderr, "sigmoid_f32(0x3d8aa9fc) on %s, position %zu: got 0x%08x\n",
                          sb_target(), i, got);
        require(got == 0x3f0454e3, "the result is 0x3f0454e3");
    }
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
        require(pthread_create(&threads[i], NULL, work, NULL) == 0, "a thread starts");
}

static void join_threads(const pthread_t threads[THREADS])
{
    stop = true;
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static bool succeeds_in_child(void (*work)(void))
{
    pid_t child = fork();
    if (child == 0) {
        alarm(CHILD_SECONDS);
        work();
        _exit(EXIT_SUCCESS);
    }
    int status = -1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static void race(void)
{
    pthread_t threads[THREADS];
    start_threads(threads, compute_together);
    join_threads(threads);
}

/* This process never calls the library, so each child makes a first call afresh. */
static void a_race_on_the_first_call_gives_the_right_bits(void)
{
    for (int i = 0; i < CHILDREN; i++)
        require(succeeds_in_child(race), "the race ends well");
}

static void a_child_forked_amid_calls_can_compute(void)
{
    pthread_t threads[THREADS];
    start_threads(threads, compute_until_stopped);
    for (int i = 0; i < CHILDREN; i++)
        require(succeeds_in_child(compute), "the child ends well");
    join_threads(threads);
}

static void the_target_may_change_amid_calls(void)
{
    pthread_t threads[THREADS];
    start_threads(threads, compute_until_stopped);
    for (int round = 0; round < 2000; round++)
        for (size_t t = 0; use_target(t); t++)
            compute();
    join_threads(threads);
}

static void *fail_here(void *unused)
{
    require(*sb_last_error() == '\0', "a new thread has no error");
    require(sb_set_target("theirs") == SB_ERROR_TARGET, "a bad target is refused");
    return unused;
}

static void each_thread_has_its_own_last_error(void)
{
    pthread_t threads[THREADS];
    require(sb_set_target("mine") == SB_ERROR_TARGET, "a bad target is refused");
    start_threads(threads, fail_here);
    join_threads(threads);
    require(strstr(sb_last_error(), "mine") != NULL, "this thread keeps its error");
}

/* Each test has a process of its own. */
static int failures_of(const char *name, void (*test)(void))
{
    bool passed = succeeds_in_child(test);
    (void)fprintf(stderr, "%s %s\n", passed ? "ok  " : "FAIL", name);
    return !passed;
}
#define RUN(test) failures_of(#test, test)

int main(void)
{
    int failures = 0;
    failures += RUN(a_race_on_the_first_call_gives_the_right_bits);
    failures += RUN(a_child_forked_amid_calls_can_compute);
    failures += RUN(the_target_may_change_amid_calls);
    failures += RUN(each_thread_has_its_own_last_error);
    return failures != 0;
}
