/* Borrowing threads, from the caller's executor or else from the library's pool. */
#ifndef SBI_BASE_THREADS_H
#define SBI_BASE_THREADS_H

#include "samebits/threads.h"
#include "src/base/compiler.h"

/* Runs drain(job, ...) on up to this many threads, and returns when all have. Any of them may be
 * the only one, so each must take work from the job until none is left. Keeps errno. */
SBI_EXTERN void sbi_on_threads(size_t threads, sb_task *drain, void *job);

#endif
