/* Threads. They change speed, never results. Include <samebits.h>, not this file. */
#ifndef SAMEBITS_THREADS_H
#define SAMEBITS_THREADS_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SB_MAX_THREADS 1024

/* How many threads a large call may use, the calling one included. It is 1 unless SAMEBITS_THREADS
 * or one of the calls below says otherwise. A bad SAMEBITS_THREADS gives one warning on stderr and
 * is ignored. */
SB_API size_t sb_threads(void);

/* Sets that number for the whole process, and goes back from any executor to the library's own
 * threads. 0 means one for each CPU that the process may run on. Threads start when a call first
 * needs them; those that cannot be started are done without. Safe while other threads compute.
 * Fails above SB_MAX_THREADS. */
SB_API sb_status sb_set_threads(size_t threads);

/* The caller's own way to run work in parallel. It should call task(job, i) for each i < tasks, in
 * any order and on any threads, and must not return while one of those calls runs or may yet start.
 * Tasks never wait for each other, and the work of any that it leaves out is done by the calling
 * thread. It may be entered from several threads at once, but never from inside a task. */
typedef void sb_task(void *job, size_t index);
typedef void sb_executor(void *context, size_t tasks, sb_task *task, void *job);

/* Like sb_set_threads(), but large calls hand at most `threads` tasks to the executor, and the
 * library starts no thread. A call that is under way may still use the earlier executor. A forked
 * child keeps the executor. Fails on a null one. */
SB_API sb_status sb_set_executor(size_t threads, sb_executor *executor, void *context);

#ifdef __cplusplus
}
#endif

#endif
