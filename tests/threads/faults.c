#include "faults.h"

#include <errno.h>
#include <pthread.h>
#include <stdint.h>

atomic_size_t thread_limit = SIZE_MAX;
atomic_size_t threads_started;
atomic_size_t allocation_limit = SIZE_MAX;
atomic_size_t allocations_refused;

typedef int create_thread(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
create_thread __real_pthread_create, __wrap_pthread_create;
void *__real_malloc(size_t bytes);
void *__wrap_malloc(size_t bytes);

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*start)(void *), void *argument)
{
    if (threads_started >= thread_limit) {
        errno = ENOMEM;
        return EAGAIN;
    }
    threads_started++;
    return __real_pthread_create(thread, attributes, start, argument);
}

void *__wrap_malloc(size_t bytes)
{
    if (bytes <= allocation_limit)
        return __real_malloc(bytes);
    allocations_refused++;
    errno = ENOMEM;
    return NULL;
}

/* The tests start threads in forked children on purpose. */
const char *__tsan_default_options(void);
const char *__tsan_default_options(void)
{
    return "die_after_fork=0 halt_on_error=1 atexit_sleep_ms=0";
}
