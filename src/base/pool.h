/* The library's own threads. */
#ifndef SBI_BASE_POOL_H
#define SBI_BASE_POOL_H

#include "samebits/threads.h"
#include "src/base/compiler.h"

/* Runs drain(job, 0) on this thread, and on as many of threads - 1 others as turn up before the
 * first of them returns. So drain must take work from the job until none is left. */
SBI_EXTERN void sbi_pool_run(size_t threads, sb_task *drain, void *job);

#endif
