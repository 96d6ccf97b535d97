/* The process's CPUs, environment, memory and lock, on POSIX. */
#define _GNU_SOURCE
#include "src/base/os.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

size_t sbi_usable_cpus(void)
{
    int saved_errno = errno;
    long cpus = sysconf(_SC_NPROCESSORS_ONLN);
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        cpus = CPU_COUNT(&allowed);
#endif
    errno = saved_errno;
    return cpus < 1 ? 1 : cpus > SB_MAX_THREADS ? SB_MAX_THREADS : (size_t)cpus;
}

const char *sbi_setting(const char *name)
{
    const char *value = getenv(name);
    return value != NULL && *value != '\0' ? value : NULL;
}

void sbi_warn(const char *format, ...)
{
    int saved_errno = errno;
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(stderr, format, arguments);
    va_end(arguments);
    errno = saved_errno;
}

void *sbi_allocate(size_t bytes)
{
    int saved_errno = errno;
    void *block = malloc(bytes);
    errno = saved_errno;
    return block;
}

void sbi_free(void *block)
{
    int saved_errno = errno;
    free(block);
    errno = saved_errno;
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

void sbi_lock(void)
{
    (void)pthread_mutex_lock(&mutex);
}

void sbi_unlock(void)
{
    (void)pthread_mutex_unlock(&mutex);
}

__attribute__((constructor)) static void hold_lock_across_forks(void)
{
    (void)pthread_atfork(sbi_lock, sbi_unlock, sbi_unlock);
}
