/* What `samebits run`, `check` and `trace` share: other people's programs, on Linux. */
#ifndef SAMEBITS_COMMAND_PROGRAMS_H
#define SAMEBITS_COMMAND_PROGRAMS_H

#include "command/output.h"

#include <samebits/threads.h>
#include <stdio.h>
#include <string.h>
#include <sys/types.h>

/* As in a shell. */
enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

/* ---- executable.c ---- */

/* The file that a shell would run for this name, or null with errno set. The next call reuses it.
 */
const char *find_executable(const char *name);

/* Null if the loader will preload a library into this file's process; else why not. */
const char *why_no_preload(const char *path);

/* 0 if the program can be run. Else its status, after a message. Dies if it cannot be preloaded. */
int check_program(const char *name);

/* ---- dropins.c ---- */

typedef enum part { LIBM, BLAS, LAPACK, NUMPY, TORCH, PART_COUNT } part;

/* The set of parts that --only names, or all for null. LAPACK brings BLAS. Dies at an unknown name.
 */
unsigned read_parts(const char *list);

/* Dies unless each part's library is there and can be named to the loader. */
void find_dropins(unsigned parts);

/* Changes this process's environment, so that the programs it starts run on samebits. */
void enter_samebits(unsigned parts, bool keep_openmp);

/* The same two for what watches the programs, for `samebits trace`. */
void find_watchers(void);
void enter_watchers(void);

/* Which drop-in this file is, or PART_COUNT. */
part part_of(const char *path);

void set_variable(const char *name, const char *value);

/* ---- child.c ---- */

/* Like fork(). The child dies with this process, and until child_wait() returns, signals wait. */
pid_t child_start(void);

/* Returns the wait status. With no `tick`, signals go on to the child. With one, the child must
 * lead a process group, which is killed once tick(), called ten times a second, returns false; a
 * signal then ends both the group and this process. */
int child_wait(pid_t child, bool (*tick)(void *context), void *context);

_Noreturn void execute(char **program);

/* Ends this process as a child with this wait status ended. */
_Noreturn void end_like(int status);

/* "$TMPDIR/samebits-XXXXXX", for mkstemp() or mkdtemp(). The next call reuses it. */
char *temporary_name(void);

/* ---- bindings.c ---- */

/* Prints the math symbols in the loader's logs in this folder, and removes them and it. */
void report_bindings(const char *folder);

#endif
