/* Same bits, and no hang, whatever happens to the threads. */
#include "faults.h"
#include "workload.h"

#include "src/threads/threads.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void start_alone(void)
{
    cr_assert_eq(sb_set_threads(1), SB_OK);
    prepare_workload();
}

TestSuite(threads, .init = start_alone, .timeout = 200);

static void sleep_milliseconds(long milliseconds)
{
    (void)nanosleep(&(struct timespec){0, milliseconds * 1000000}, NULL);
}

Test(threads, bits_are_the_same_for_1_to_64)
{
    for (size_t threads = 1; threads <= 64; threads++) {
        cr_assert_eq(sb_set_threads(threads), SB_OK);
        assert_workload("the pool");
        cr_assert_eq(threads_started > 0, threads > 1);
        cr_assert_lt(threads_started, threads);
    }
}

typedef struct {
    atomic_size_t arrived;
    size_t wanted;
} meeting;

/* Hangs unless every task has a thread of its own. The workers then outlast the caller's polling.
 */
static void meet(void *context, size_t index)
{
    meeting *m = context;
    m->arrived++;
    while (m->arrived < m->wanted)
        (void)sched_yield();
    sleep_milliseconds(index > 0 ? 2 : 0);
}

Test(threads, every_worker_wakes_whether_polling_or_asleep)
{
    for (size_t round = 0; round < 30; round++) {
        meeting m = {0, round < 2 ? 64 : 2 + round % 7};
        cr_assert_eq(sb_set_threads(m.wanted), SB_OK);
        sbi_parallel(m.wanted, meet, &m);
        cr_assert_eq(m.arrived, m.wanted);
        sleep_milliseconds(round % 2 * 3);
    }
}

static void count_visit(void *visits, size_t index)
{
    ((unsigned *)visits)[index] += (unsigned)sbi_thread_count();
}

static void count_nested(void *visits, size_t index)
{
    sbi_parallel(3, count_visit, (unsigned *)visits + 3 * index);
}

Test(threads, each_task_runs_once_and_nested_ones_run_alone)
{
    enum { ROUNDS = 20000, TASKS = 5 };
    unsigned visits[3 * TASKS] = {0};
    cr_assert_eq(sb_set_threads(3), SB_OK);
    for (size_t round = 0; round < ROUNDS; round++)
        sbi_parallel(TASKS, count_nested, visits);
    for (size_t i = 0; i < 3 * TASKS; i++)
        cr_assert_eq(visits[i], ROUNDS);
}

static void run_both(void *into)
{
    run_maps(into);
    (void)run_product(into);
}

/* A new thread inherits its maker's mode, so each mode gets to start one. */
Test(threads, workers_ignore_the_callers_floating_point_mode)
{
    static results got;
    for (size_t mode = 0; mode < fp_mode_count(); mode++) {
        cr_assert_eq(sb_set_threads(2 + mode), SB_OK);
        cr_assert_null(fp_mode_run(mode, run_both, &got), "%s", fp_mode_name(mode));
        cr_assert_arr_eq(&got, &expected, sizeof got, "%s", fp_mode_name(mode));
    }
}

enum { CALLERS = 4 };

typedef struct {
    pthread_t threads[CALLERS];
    atomic_bool stop;
    atomic_size_t wrong;
} callers;

static void *keep_calling(void *context)
{
    callers *c = context;
    for (size_t round = 0; round < 3 || !c->stop; round++) {
        (void)sb_set_threads(2 + round % 5);
        c->wrong += !workload_gives_expected();
    }
    return NULL;
}

static void amid_other_callers(void (*act)(void))
{
    callers c = {0};
    for (size_t i = 0; i < CALLERS; i++)
        cr_assert_eq(pthread_create(&c.threads[i], NULL, keep_calling, &c), 0);
    for (size_t round = 0; round < 6; round++)
        act();
    c.stop = true;
    for (size_t i = 0; i < CALLERS; i++)
        cr_assert_eq(pthread_join(c.threads[i], NULL), 0);
    cr_assert_eq(c.wrong, 0);
}

static void call_too(void)
{
    assert_workload("concurrent callers");
}

Test(threads, concurrent_callers_get_the_same_bits)
{
    amid_other_callers(call_too);
}

/* The child checks the bits, and that it can start workers of its own. */
static void fork_and_call(void)
{
    pid_t child = fork();
    cr_assert_geq(child, 0);
    if (child == 0) {
        alarm(100);
        size_t inherited = threads_started;
        bool same = sb_set_threads(3) == SB_OK && workload_gives_expected();
        _exit(same && threads_started > inherited ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    int status = -1;
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_assert_eq(status, 0);
}

Test(threads, a_child_forked_beside_idle_workers_gets_the_same_bits)
{
    cr_assert_eq(sb_set_threads(4), SB_OK);
    assert_workload("before a fork");
    sleep_milliseconds(5);
    fork_and_call();
    assert_workload("after a fork");
}

Test(threads, a_child_forked_amid_calls_gets_the_same_bits)
{
    amid_other_callers(fork_and_call);
}

Test(threads, those_that_cannot_start_are_done_without)
{
    cr_assert_eq(sb_set_threads(8), SB_OK);
    static results got;
    for (size_t limit = 0; limit < 3; limit++) {
        thread_limit = limit;
        errno = EDOM;
        run_both(&got);
        cr_assert_eq(errno, EDOM);
        cr_assert_eq(threads_started, limit);
        assert_workload("too few threads");
    }
}

Test(threads, scarce_memory_means_fewer_threads_and_then_an_error)
{
    cr_assert_eq(sb_set_threads(8), SB_OK);
    size_t slower = 0;
    for (size_t limit = 1 << 20;; limit -= limit / 8) {
        static results got;
        memset(&got, 0, sizeof got);
        allocation_limit = limit;
        errno = EDOM;
        sb_status status = run_product(&got);
        allocation_limit = SIZE_MAX;
        cr_assert_eq(errno, EDOM);
        if (status != SB_OK) {
            static const results untouched;
            cr_assert_eq(status, SB_ERROR_MEMORY);
            cr_assert_arr_eq(got.product, untouched.product, sizeof got.product);
            break;
        }
        slower += allocations_refused > 0;
        assert_same_bits(SB_F32, PRODUCT_M * PRODUCT_N, got.product, expected.product, "%zu bytes",
                         limit);
    }
    cr_assert_gt(slower, 0);
}

typedef struct {
    sb_task *task;
    void *job;
    size_t index;
    pthread_t thread;
} errand;

static void *run_errand(void *context)
{
    errand *e = context;
    e->task(e->job, e->index);
    return NULL;
}

enum { EXECUTOR_THREADS = 3 };

/* A new thread for each task, up to *context of them; it leaves out the rest. */
static void spawn_each(void *context, size_t tasks, sb_task *task, void *job)
{
    cr_assert_leq(tasks, EXECUTOR_THREADS);
    errand errands[EXECUTOR_THREADS];
    size_t willing = tasks < *(size_t *)context ? tasks : *(size_t *)context;
    for (size_t i = 0; i < willing; i++) {
        errands[i] = (errand){.task = task, .job = job, .index = tasks - 1 - i};
        cr_assert_eq(pthread_create(&errands[i].thread, NULL, run_errand, &errands[i]), 0);
    }
    for (size_t i = 0; i < willing; i++)
        cr_assert_eq(pthread_join(errands[i].thread, NULL), 0);
}

Test(threads, an_executor_replaces_the_pool_and_may_leave_tasks_out)
{
    for (size_t willing = 0; willing <= EXECUTOR_THREADS; willing++) {
        cr_assert_eq(sb_set_executor(EXECUTOR_THREADS, spawn_each, &willing), SB_OK);
        threads_started = 0;
        assert_workload("an executor");
        cr_assert_geq(threads_started, 3 * willing);
        cr_assert_leq(threads_started, 4 * willing);
    }
    cr_assert_eq(sb_set_threads(2), SB_OK);
    threads_started = 0;
    assert_workload("the pool again");
    cr_assert_eq(threads_started, 1);
}

static size_t living_threads(void)
{
    DIR *folder = opendir("/proc/self/task");
    cr_assert_not_null(folder);
    size_t count = 0;
    for (const struct dirent *entry = readdir(folder); entry != NULL; entry = readdir(folder))
        count += entry->d_name[0] != '.';
    (void)closedir(folder);
    return count;
}

Test(threads, unloading_the_library_ends_its_workers)
{
    const char *path = getenv("SHARED_SAMEBITS");
    cr_assert_not_null(path, "SHARED_SAMEBITS should name the shared library");
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    cr_assert_not_null(library, "%s", dlerror());
    sb_status (*set_threads)(size_t) = (sb_status(*)(size_t))dlsym(library, "sb_set_threads");
    void (*map)(size_t, const float *, float *) =
        (void (*)(size_t, const float *, float *))dlsym(library, "sb_exp_fast_f32");
    static float x[MAP_LENGTH];
    cr_assert_eq(set_threads(4), SB_OK);
    size_t before = living_threads();
    map(MAP_LENGTH, x, x);
    size_t loaded = living_threads();
    cr_assert_geq(loaded, before + 3);
    cr_assert_eq(dlclose(library), 0);

    /* A joined thread may stay listed for a moment. */
    for (int wait = 0; wait < 1000 && living_threads() > loaded - 3; wait++)
        sleep_milliseconds(1);
    cr_assert_eq(living_threads(), loaded - 3);
    fork_and_call();
}
