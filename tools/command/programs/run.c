/* samebits run. Without --report the program replaces this process, so its status, signals and
 * streams are its own. */
#include "command/command.h"
#include "programs.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>

static _Noreturn void run_and_report(char **program)
{
    char *folder = temporary_name();
    if (mkdtemp(folder) == NULL)
        die("cannot make the folder %.500s: %s", folder, strerror(errno));
    char logs[PATH_MAX + 8];
    (void)snprintf(logs, sizeof logs, "%s/log", folder);
    set_variable("LD_DEBUG", "bindings");
    set_variable("LD_DEBUG_OUTPUT", logs);
    pid_t child = child_start();
    if (child == 0)
        execute(program);
    int status = child_wait(child, NULL, NULL);
    report_bindings(folder);
    end_like(status);
}

int run_program(const request *r)
{
    unsigned parts = read_parts(r->only);
    int status = check_program(r->program[0]);
    if (status != 0)
        return status;
    find_dropins(parts);
    enter_samebits(parts, r->keep_openmp);
    if (r->report)
        run_and_report(r->program);
    execute(r->program);
}
