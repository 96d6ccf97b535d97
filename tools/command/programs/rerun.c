/* One run of the program under `samebits check`, with its outputs kept in nameless files. */
#include "check.h"

#include "common/timing.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_GIB = 1, INPUT_WAIT_MS = 2000 };
static const off_t MOST_BYTES = (off_t)MOST_GIB << 30;

static FILE *nameless_file(void)
{
    char *name = temporary_name();
    int file = mkstemp(name);
    if (file < 0 || unlink(name) != 0 || fcntl(file, F_SETFD, FD_CLOEXEC) != 0)
        die("cannot make the file %.500s: %s", name, strerror(errno));
    return fdopen(file, "w+b");
}

static bool becomes_readable(int file, double seconds)
{
    return poll(&(struct pollfd){file, POLLIN, 0}, 1, (int)(1000 * fmax(seconds, 0))) > 0;
}

static FILE *copy_of(int from, const char *name, double seconds)
{
    FILE *copy = nameless_file();
    double deadline = seconds_now() + seconds;
    char block[1 << 16];
    for (ssize_t size = 1; size > 0;) {
        if (!becomes_readable(from, deadline - seconds_now()))
            die("%.500s did not end within %g s; see --timeout", name, seconds);
        size = read(from, block, sizeof block);
        if (size < 0 || fwrite(block, 1, (size_t)size, copy) != (size_t)size || fflush(copy) != 0)
            die("cannot copy %.500s: %s", name, strerror(errno));
        if (ftello(copy) > MOST_BYTES)
            die("%.500s is larger than the limit of %d GiB", name, MOST_GIB);
    }
    return copy;
}

FILE *keep_input(double seconds)
{
    if (isatty(STDIN_FILENO))
        return nameless_file();
    /* Whoever starts a command often leaves it a pipe that nothing will be written to. */
    if (becomes_readable(STDIN_FILENO, INPUT_WAIT_MS / 1000.0))
        return copy_of(STDIN_FILENO, "standard input", seconds);
    warn("nothing came on standard input within %d s, so the program gets none",
         INPUT_WAIT_MS / 1000);
    return nameless_file();
}

/* When the file last changed, or 0. Waits until a new change would show in that coarse clock. */
static double last_change(const char *path)
{
    struct stat facts;
    if (stat(path, &facts) != 0)
        return 0;
    double tick = facts.st_ctim.tv_nsec == 0 ? 2 : 0.02;
    if (time(NULL) - facts.st_ctim.tv_sec <= 2)
        (void)poll(NULL, 0, (int)(1000 * tick));
    return (double)facts.st_ctim.tv_sec + 1e-9 * (double)facts.st_ctim.tv_nsec;
}

static FILE *copy_if_written(const char *path, double before, double seconds)
{
    int file = last_change(path) != before ? open(path, O_RDONLY | O_NONBLOCK) : -1;
    if (file < 0)
        return NULL;
    FILE *copy = copy_of(file, path, seconds);
    (void)close(file);
    return copy;
}

typedef struct {
    const outcome *outcome;
    double deadline;
    bool too_late, too_large;
} limits;

static bool is_too_large(FILE *file)
{
    struct stat facts;
    return fstat(fileno(file), &facts) == 0 && facts.st_size > MOST_BYTES;
}

static bool within_limits(void *context)
{
    limits *l = context;
    progress_within(NULL, 0);
    l->too_late = seconds_now() > l->deadline;
    l->too_large = is_too_large(l->outcome->outputs[0]) || is_too_large(l->outcome->errors);
    return !l->too_late && !l->too_large;
}

static _Noreturn void become_program(const subject *s, const setting *as_if, bool on_samebits,
                                     const outcome *o)
{
    (void)setpgid(0, 0);
    (void)lseek(fileno(s->input), 0, SEEK_SET);
    (void)dup2(fileno(s->input), STDIN_FILENO);
    (void)dup2(fileno(o->outputs[0]), STDOUT_FILENO);
    (void)dup2(fileno(o->errors), STDERR_FILENO);
    for (size_t i = 0; as_if->variables[i].name != NULL; i++)
        set_variable(as_if->variables[i].name, as_if->variables[i].value);
    if (on_samebits)
        enter_samebits(s->parts, s->request->keep_openmp);
    execute(s->request->program);
}

outcome rerun(const subject *s, const setting *as_if, bool on_samebits)
{
    const request *r = s->request;
    double before[CHECK_MAX_LISTED] = {0};
    for (size_t i = 0; i < r->files.count; i++)
        before[i] = last_change(r->files.texts[i]);

    outcome o = {.outputs = {nameless_file()}, .errors = nameless_file()};
    pid_t child = child_start();
    if (child == 0)
        become_program(s, as_if, on_samebits, &o);
    (void)setpgid(child, child);
    limits l = {.outcome = &o, .deadline = seconds_now() + r->seconds};
    o.status = child_wait(child, within_limits, &l);
    if (l.too_late)
        die("a run (%s, %s samebits) passed the time limit of %g s; see --timeout", as_if->name,
            on_samebits ? "with" : "without", r->seconds);
    if (l.too_large)
        die("the program printed more than the limit of %d GiB", MOST_GIB);

    for (size_t i = 0; i < r->files.count; i++)
        o.outputs[1 + i] = copy_if_written(r->files.texts[i], before[i], r->seconds);
    return o;
}

void outcome_free(outcome *o)
{
    for (size_t i = 0; i <= CHECK_MAX_LISTED; i++)
        if (o->outputs[i] != NULL)
            (void)fclose(o->outputs[i]);
    (void)fclose(o->errors);
}
