#include "isolate.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

void *sbi_shared_open(size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void sbi_shared_close(void *memory, size_t bytes)
{
    if (memory != NULL) {
        (void)munmap(memory, bytes);
    }
}

/* A crash must end the child at once: no core file, and no handler of the caller's. */
static void let_crashes_through(void)
{
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) {
        (void)signal(fatal[i], SIG_DFL);
    }
    (void)setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

static void die_with(pid_t parent)
{
#ifdef __linux__
    (void)prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    if (getppid() != parent) {
        _exit(0);
    }
}

/* False if the child had to be killed. A library may not take over SIGCHLD, so this polls, in naps
 * that stay a small share of the wait. Adding up the naps, in place of reading a clock, leaves out
 * the time for which both processes are suspended. */
static bool await(pid_t child, const watch *w, double seconds, int *status)
{
    uint64_t seen = w->calls;
    double nap = 1e-4;
    double still = 0;
    while (waitpid(child, status, WNOHANG) == 0) {
        if (still >= seconds) {
            (void)kill(child, SIGKILL);
            while (waitpid(child, status, 0) < 0 && errno == EINTR) {
            }
            return false;
        }
        struct timespec left = {.tv_nsec = (long)(1e9 * nap)};
        while (nanosleep(&left, &left) < 0 && errno == EINTR) {
        }
        uint64_t calls = w->calls;
        still = calls == seen && !w->idle ? still + nap : 0;
        seen = calls;
        nap *= nap < 0.02 ? 1.04 : 1;
    }
    return true;
}

sb_sweep_verdict sbi_isolate(watch *w, double seconds, void (*work)(void *context), void *context)
{
    *w = (watch){0};
    (void)fflush(NULL); /* or work that calls exit() would print buffered output again */
    pid_t parent = getpid();
    pid_t child = fork();
    if (child < 0) {
        (void)snprintf(w->cause, sizeof w->cause, "cannot fork: %s", strerror(errno));
        return SB_SWEEP_NOT_RUN;
    }
    if (child == 0) {
        die_with(parent);
        let_crashes_through();
        work(context);
        w->returned = true;
        _exit(0);
    }
    int status = 0;
    bool ended = await(child, w, seconds, &status);
    if (w->returned) {
        return SB_SWEEP_SAME;
    }
    if (!ended) {
        (void)snprintf(w->cause, sizeof w->cause, "hung (no return in %g s)", seconds);
        return SB_SWEEP_HUNG;
    }
    if (WIFSIGNALED(status)) {
        w->signal = WTERMSIG(status);
        (void)snprintf(w->cause, sizeof w->cause, "crashed (%s)", strsignal(w->signal));
    } else {
        (void)snprintf(w->cause, sizeof w->cause, "ended the process (status %d)",
                       WEXITSTATUS(status));
    }
    return SB_SWEEP_CRASHED;
}
