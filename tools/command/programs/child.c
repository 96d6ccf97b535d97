/* A child process, and the signals that come while it runs. */
#include "programs.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static sigset_t awaited, earlier_mask;
static struct sigaction earlier_action;

static void restore_signals(void)
{
    (void)sigaction(SIGCHLD, &earlier_action, NULL);
    (void)sigprocmask(SIG_SETMASK, &earlier_mask, NULL);
}

pid_t child_start(void)
{
    /* Job control stays the terminal's, and what this process ignores, as under nohup, stays so. */
    static const int ENDING[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};
    (void)sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &earlier_action);
    (void)sigemptyset(&awaited);
    (void)sigaddset(&awaited, SIGCHLD);
    for (size_t i = 0; i < sizeof ENDING / sizeof *ENDING; i++) {
        struct sigaction action;
        if (sigaction(ENDING[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            (void)sigaddset(&awaited, ENDING[i]);
    }
    (void)sigprocmask(SIG_BLOCK, &awaited, &earlier_mask);
    (void)fflush(NULL);
    pid_t child = fork();
    if (child < 0)
        die("cannot start a process: %s", strerror(errno));
    if (child == 0) {
        (void)prctl(PR_SET_PDEATHSIG, SIGKILL);
        restore_signals();
    }
    return child;
}

static _Noreturn void end_by(int number)
{
    sigset_t only;
    (void)sigemptyset(&only);
    (void)sigaddset(&only, number);
    (void)setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}); /* it would replace the child's core */
    (void)signal(number, SIG_DFL);
    (void)sigprocmask(SIG_UNBLOCK, &only, NULL);
    (void)raise(number);
    exit(128 + number);
}

int child_wait(pid_t child, bool (*tick)(void *context), void *context)
{
    const struct timespec period = {.tv_nsec = 100000000};
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t sent;
        int number = sigtimedwait(&awaited, &sent, tick != NULL ? &period : NULL);
        bool ends = number > 0 && number != SIGCHLD;
        if (tick != NULL && (ends || !tick(context)))
            (void)kill(-child, SIGKILL);
        if (tick != NULL && ends)
            end_by(number);
        if (ends && sent.si_code != SI_KERNEL) /* the terminal's reach the child by themselves */
            (void)kill(child, number);
    }
    restore_signals();
    return status;
}

void execute(char **program)
{
    (void)execvp(program[0], program);
    int error = errno;
    /* The file itself was found before. */
    warn("cannot run %.500s: %s", program[0],
         error == ENOENT ? "its interpreter or loader is missing" : strerror(error));
    _exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

void end_like(int status)
{
    if (WIFSIGNALED(status))
        end_by(WTERMSIG(status));
    exit(WEXITSTATUS(status));
}

char *temporary_name(void)
{
    static char name[PATH_MAX];
    const char *folder = getenv("TMPDIR");
    (void)snprintf(name, sizeof name, "%s/samebits-XXXXXX",
                   folder != NULL && *folder == '/' ? folder : "/tmp");
    return name;
}
