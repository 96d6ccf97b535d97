/* Sharing a call among threads. */
#ifndef SBI_BASE_THREADS_H
#define SBI_BASE_THREADS_H

#include <stddef.h>

#include "src/base/compiler.h"

/* How many threads sbi_parallel() may use from here: sb_threads(), or 1 inside a shared task.
 * Another thread may change it at any time, so read it once, and let no result depend on it. */
SBI_EXTERN size_t sbi_thread_count(void);

/* Runs task(context, i) once for each i < tasks, each inside a guard, and returns when all are
 * done. Threads take the next index as they become free, so a task should be worth some
 * microseconds, and must never wait for one that may not have started. With one thread, or inside
 * another task, they run in order on the calling thread. Cannot fail, and keeps errno. */
SBI_EXTERN void sbi_parallel(size_t tasks, void (*task)(void *context, size_t index),
                             void *context);

#endif
