/* samebits trace. It stays beside the program, to hold the file's lock and say how the run ended.
 */
#include "command/command.h"
#include "command/programs/programs.h"
#include "trace/format.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void check_operation(const char *name)
{
    int end = 0;
    (void)sscanf(name, "%*20[a-z0-9]:%*1[1-9]%n%*15[0-9]%n", &end, &end);
    if (end == 0 || name[end] != '\0')
        die("--save takes an operation as `samebits diff` names it, such as torch:57, not '%.100s'",
            name);
}

static int create(const char *path)
{
    int file = trace_create(path);
    if (file < 0 && errno == EWOULDBLOCK)
        die("another run is writing %.500s; give each `samebits trace` a file of its own, or put "
            "one before the launcher",
            path);
    if (file < 0)
        die("cannot write %.500s: %s", path,
            errno == EINVAL || errno == ENXIO ? "it is not a regular file" : strerror(errno));
    return file;
}

/* A run of scalar calls is opened up in the trace itself, and has no folder. */
static void check_saved(const char *path, const char *name)
{
    char folder[PATH_MAX + 64];
    int length = (int)strcspn(name, ":");
    (void)snprintf(folder, sizeof folder, "%s.%.*s-%s", path, length, name, name + length + 1);
    bool has_folder = strncmp(name, "torch:", 6) == 0 || strncmp(name, "numpy:", 6) == 0 ||
                      strncmp(name, "blas:", 5) == 0;
    if (has_folder && access(folder, F_OK) != 0)
        warn("the run did not reach %s, so nothing was saved", name);
}

int run_trace(const request *r)
{
    if (r->output == NULL)
        die("trace needs a file to write, as in `samebits trace -o a.trace -- ./a.out`");
    if (!r->on_samebits && (r->only != NULL || r->keep_openmp))
        die("--only and --keep-openmp go with --samebits");
    if (r->save != NULL)
        check_operation(r->save);
    unsigned parts = r->on_samebits ? read_parts(r->only) : 0;
    int status = check_program(r->program[0]);
    if (status != 0)
        return status;
    find_dropins(parts);
    find_watchers();

    char path[PATH_MAX];
    int file = create(r->output);
    off_t empty = lseek(file, 0, SEEK_END);
    if (realpath(r->output, path) == NULL)
        die("cannot find %.500s again: %s", r->output, strerror(errno));
    if (r->on_samebits)
        enter_samebits(parts, r->keep_openmp);
    enter_watchers();
    set_variable("SAMEBITS_TRACE", path);
    set_variable("SAMEBITS_TRACE_SAVE", r->save != NULL ? r->save : "");
    pid_t child = child_start();
    if (child == 0)
        execute(r->program);
    status = child_wait(child, NULL, NULL);

    if (lseek(file, 0, SEEK_END) == empty)
        warn("the trace is empty: the program ran nothing of PyTorch, NumPy, libm or BLAS that can "
             "be watched");
    if (r->save != NULL)
        check_saved(path, r->save);
    if (!trace_append(file, WIFSIGNALED(status) ? "end\tsignal %d" : "end\tstatus %d",
                      WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status)))
        die("cannot write %.500s: %s", r->output, strerror(errno));
    end_like(status);
}
