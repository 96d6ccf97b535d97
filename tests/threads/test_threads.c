/* Same bits, and no hang, whatever happens to the threads. */
#include "faults.h"
#include "fp_modes.h"
#include "workload.h"

#include "src/frame/work.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <time.h>

static void sleep_milliseconds(long milliseconds)
{
    (void)nanosleep(&(struct timespec){0, milliseconds * 1000000}, NULL);
}

static void bits_are_the_same_for_1_to_64_threads(void)
{
    for (size_t threads = 1; threads <= 64; threads++) {
        REQUIRE(sb_set_threads(threads) == SB_OK);
        require_workload();
        REQUIRE((threads_started > 0) == (threads > 1));
        REQUIRE(threads_started < threads);
    }
}

static void share(size_t tasks, sbi_task *task, void *context)
{
    sbi_call call = sbi_call_of(NULL, sbi_variant());
    sbi_choose_threads(&call, tasks, 1);
    sbi_share(&call, tasks, 1, task, context);
}

typedef struct {
    atomic_size_t arrived;
    size_t wanted;
} meeting;

/* Hangs unless every task has a thread of its own. The workers then outlast the caller's polling.
 */
static void meet(void *context, const sbi_call *worker, size_t index, size_t count)
{
    REQUIRE(worker->threads == 1 && count == 1);
    meeting *m = context;
    m->arrived++;
    while (m->arrived < m->wanted)
        (void)sched_yield();
    sleep_milliseconds(index > 0 ? 2 : 0);
}

static void every_worker_wakes_whether_polling_or_asleep(void)
{
    for (size_t round = 0; round < 30; round++) {
        meeting m = {0, round < 2 ? 64 : 2 + round % 7};
        REQUIRE(sb_set_threads(m.wanted) == SB_OK);
        share(m.wanted, meet, &m);
        REQUIRE(m.arrived == m.wanted);
        sleep_milliseconds(round % 2 * 3);
    }
}

static void count_visit(void *visits, const sbi_call *worker, size_t index, size_t count)
{
    ((unsigned *)visits)[index] += (unsigned)(worker->threads * count);
}

static void count_nested(void *visits, const sbi_call *worker, size_t index, size_t count)
{
    sbi_share(worker, 3 * count, 1, count_visit, (unsigned *)visits + 3 * index);
}

static void each_task_runs_once_and_nested_ones_run_alone(void)
{
    enum { ROUNDS = 20000, TASKS = 5 };
    unsigned visits[3 * TASKS] = {0};
    REQUIRE(sb_set_threads(3) == SB_OK);
    for (size_t round = 0; round < ROUNDS; round++)
        share(TASKS, count_nested, visits);
    for (size_t i = 0; i < 3 * TASKS; i++)
        REQUIRE(visits[i] == ROUNDS);
}

static void run_both(void *into)
{
    run_maps(into);
    (void)run_product(into);
}

/* A new thread inherits its maker's mode, so each mode gets to start one. */
static void workers_ignore_the_callers_floating_point_mode(void)
{
    static results got;
    for (size_t mode = 0; mode < fp_mode_count(); mode++) {
        REQUIRE(sb_set_threads(2 + mode) == SB_OK);
        REQUIRE(fp_mode_run(mode, run_both, &got) == NULL);
        REQUIRE(memcmp(&got, &expected, sizeof got) == 0);
    }
}

enum { CALLERS = 4 };

typedef struct {
    pthread_t threads[CALLERS];
    atomic_bool stop;
} callers;

static void *keep_calling(void *context)
{
    callers *c = context;
    for (size_t round = 0; round < 3 || !c->stop; round++) {
        (void)sb_set_threads(2 + round % 5);
        require_workload();
    }
    return NULL;
}

static void amid_other_callers(void (*act)(void))
{
    callers c = {0};
    for (size_t i = 0; i < CALLERS; i++)
        REQUIRE(pthread_create(&c.threads[i], NULL, keep_calling, &c) == 0);
    for (size_t round = 0; round < 6; round++)
        act();
    c.stop = true;
    for (size_t i = 0; i < CALLERS; i++)
        REQUIRE(pthread_join(c.threads[i], NULL) == 0);
}

static void concurrent_callers_get_the_same_bits(void)
{
    amid_other_callers(require_workload);
}

static void call_with_new_workers(void)
{
    size_t inherited = threads_started;
    REQUIRE(sb_set_threads(3) == SB_OK);
    require_workload();
    REQUIRE(threads_started > inherited);
}

static void fork_and_call(void)
{
    REQUIRE(passes_in_child(call_with_new_workers));
}

static void a_child_forked_beside_idle_workers_gets_the_same_bits(void)
{
    REQUIRE(sb_set_threads(4) == SB_OK);
    require_workload();
    sleep_milliseconds(5);
    fork_and_call();
    require_workload();
}

/* AddressSanitizer's own allocator may be locked at such a fork. */
#ifndef SBI_ADDRESS_SANITIZER
static void a_child_forked_amid_calls_gets_the_same_bits(void)
{
    amid_other_callers(fork_and_call);
}
#endif

static void threads_that_cannot_start_are_done_without(void)
{
    REQUIRE(sb_set_threads(8) == SB_OK);
    static results got;
    for (size_t limit = 0; limit < 3; limit++) {
        thread_limit = limit;
        errno = EDOM;
        run_both(&got);
        REQUIRE(errno == EDOM);
        REQUIRE(threads_started == limit);
        require_workload();
    }
}

static void scarce_memory_means_fewer_threads_and_then_an_error(void)
{
    REQUIRE(sb_set_threads(8) == SB_OK);
    size_t slower = 0;
    for (size_t limit = 1 << 20;; limit -= limit / 8) {
        static results got;
        memset(&got, 0, sizeof got);
        allocation_limit = limit;
        errno = EDOM;
        sb_status status = run_product(&got);
        allocation_limit = SIZE_MAX;
        REQUIRE(errno == EDOM);
        if (status != SB_OK) {
            static const results untouched;
            REQUIRE(status == SB_ERROR_MEMORY);
            REQUIRE(memcmp(got.product, untouched.product, sizeof got.product) == 0);
            break;
        }
        slower += allocations_refused > 0;
        require_same_bits("linear_f32", SB_F32, PRODUCT_M * PRODUCT_N, got.product,
                          expected.product);
    }
    REQUIRE(slower > 0);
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
    REQUIRE(tasks <= EXECUTOR_THREADS);
    errand errands[EXECUTOR_THREADS];
    size_t willing = tasks < *(size_t *)context ? tasks : *(size_t *)context;
    for (size_t i = 0; i < willing; i++) {
        errands[i] = (errand){.task = task, .job = job, .index = tasks - 1 - i};
        REQUIRE(pthread_create(&errands[i].thread, NULL, run_errand, &errands[i]) == 0);
    }
    for (size_t i = 0; i < willing; i++)
        REQUIRE(pthread_join(errands[i].thread, NULL) == 0);
}

static void an_executor_replaces_the_pool_and_may_leave_tasks_out(void)
{
    for (size_t willing = 0; willing <= EXECUTOR_THREADS; willing++) {
        REQUIRE(sb_set_executor(EXECUTOR_THREADS, spawn_each, &willing) == SB_OK);
        threads_started = 0;
        require_workload();
        REQUIRE(threads_started >= 3 * willing);
        REQUIRE(threads_started <= 4 * willing);
    }
    REQUIRE(sb_set_threads(2) == SB_OK);
    threads_started = 0;
    require_workload();
    REQUIRE(threads_started == 1);
}

static size_t living_threads(void)
{
    DIR *folder = opendir("/proc/self/task");
    REQUIRE(folder != NULL);
    size_t count = 0;
    for (const struct dirent *entry = readdir(folder); entry != NULL; entry = readdir(folder))
        count += entry->d_name[0] != '.';
    (void)closedir(folder);
    return count;
}

static void unloading_the_library_ends_its_workers(void)
{
    const char *path = getenv("SHARED_SAMEBITS");
    REQUIRE(path != NULL);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    REQUIRE(library != NULL);
    sb_status (*set_threads)(size_t) = (sb_status(*)(size_t))dlsym(library, "sb_set_threads");
    void (*map)(size_t, const float *, float *) =
        (void (*)(size_t, const float *, float *))dlsym(library, "sb_exp_fast_f32");
    static float x[MAP_LENGTH];
    REQUIRE(set_threads(4) == SB_OK);
    size_t before = living_threads();
    map(MAP_LENGTH, x, x);
    size_t loaded = living_threads();
    REQUIRE(loaded >= before + 3);
    REQUIRE(dlclose(library) == 0);

    /* A joined thread may stay listed for a moment. */
    for (int wait = 0; wait < 1000 && living_threads() > loaded - 3; wait++)
        sleep_milliseconds(1);
    REQUIRE(living_threads() == loaded - 3);
    fork_and_call();
}

const test_case workload_cases[] = {
    CASE(bits_are_the_same_for_1_to_64_threads),
    CASE(every_worker_wakes_whether_polling_or_asleep),
    CASE(each_task_runs_once_and_nested_ones_run_alone),
    CASE(workers_ignore_the_callers_floating_point_mode),
    CASE(concurrent_callers_get_the_same_bits),
    CASE(a_child_forked_beside_idle_workers_gets_the_same_bits),
#ifndef SBI_ADDRESS_SANITIZER
    CASE(a_child_forked_amid_calls_gets_the_same_bits),
#endif
    CASE(threads_that_cannot_start_are_done_without),
    CASE(scarce_memory_means_fewer_threads_and_then_an_error),
    CASE(an_executor_replaces_the_pool_and_may_leave_tasks_out),
    CASE(unloading_the_library_ends_its_workers),
    {0},
};
