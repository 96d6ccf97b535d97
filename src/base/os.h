/* The one seam to the operating system. Only the files in os/ include its headers, and a port
 * replaces those. Every function here keeps errno, except the pool's. */
#ifndef SBI_BASE_OS_H
#define SBI_BASE_OS_H

#include <stdbool.h>

#include "samebits/threads.h"
#include "src/base/compiler.h"

/* Whether code built for this variant ("scalar_fma", "avx2", ...) runs here. */
SBI_EXTERN bool sbi_cpu_runs(const char *variant);

/* How many CPUs the process may run on, from 1 to SB_MAX_THREADS. */
SBI_EXTERN size_t sbi_usable_cpus(void);

/* An environment variable, or null if it is unset or empty. */
SBI_EXTERN const char *sbi_setting(const char *name);

/* Prints on stderr. */
SBI_EXTERN void sbi_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

SBI_EXTERN void *sbi_allocate(size_t bytes);
SBI_EXTERN void sbi_free(void *block);

/* The library's one lock, for a microsecond's work at most. A fork waits for it. */
SBI_EXTERN void sbi_lock(void);
SBI_EXTERN void sbi_unlock(void);

/* Runs drain(job, 0) on this thread, and on as many of threads - 1 others as turn up before the
 * first of them returns. So drain must take work from the job until none is left. */
SBI_EXTERN void sbi_pool_run(size_t threads, sb_task *drain, void *job);

#endif
