/* A monotonic clock, and the time of a short call. Needs _POSIX_C_SOURCE or _DEFAULT_SOURCE. */
#ifndef SAMEBITS_COMMON_TIMING_H
#define SAMEBITS_COMMON_TIMING_H

#include <stddef.h>
#include <time.h>

static inline double seconds_now(void)
{
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (1e-9 * (double)now.tv_nsec);
}

/* Seconds a call, over one batch of at least `least` seconds. *repeats starts at 1 and keeps the
 * batch's size for the next time. */
static inline double time_batch(void (*run)(void *context), void *context, double least,
                                size_t *repeats)
{
    for (;; *repeats *= 2) {
        double start = seconds_now();
        for (size_t i = 0; i < *repeats; i++) {
            run(context);
        }
        double elapsed = seconds_now() - start;
        if (elapsed >= least) {
            return elapsed / (double)*repeats;
        }
    }
}

#endif
