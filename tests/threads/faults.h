/* Makes threads and memory unavailable to the library. */
#ifndef TESTS_THREADS_FAULTS_H
#define TESTS_THREADS_FAULTS_H

#include <stdatomic.h>
#include <stddef.h>

/* Each limit starts at SIZE_MAX. */
extern atomic_size_t thread_limit;
extern atomic_size_t threads_started;
extern atomic_size_t allocation_limit; /* in bytes */
extern atomic_size_t allocations_refused;

#endif
