/* The timer of `samebits bench` and of every benchmark. Needs _POSIX_C_SOURCE or _DEFAULT_SOURCE.
 *
 * Rivals take turns, so that a slow moment of the machine falls on all. A turn is a slice of calls,
 * long enough to hide the cost of the clock. Each rival keeps its best slice, since noise only ever
 * adds time. */
#ifndef SAMEBITS_COMMON_TIMING_H
#define SAMEBITS_COMMON_TIMING_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <time.h>

static inline double seconds_now(void)
{
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (1e-9 * (double)now.tv_nsec);
}

/* Makes that many calls of a rival; returns false to take it out of the race. Each turn opens with
 * an untimed request for 0 calls, which is the moment to prepare. */
typedef bool race_calls(void *context, size_t rival, size_t calls);

typedef struct race_rules {
    double slice_seconds; /* the least that a slice lasts */
    double seconds;       /* no round starts after this, once there have been `least_rounds` */
    size_t least_rounds;
    size_t most_rounds;
} race_rules;

enum { RACE_KEPT = 7 };

typedef struct race_result {
    double seconds; /* of one call in the best slice; NaN for a rival that left */
    size_t calls;   /* in a slice */
    size_t slices;
    double quickest[RACE_KEPT]; /* `seconds` of the best slices, in rising order */
} race_result;

static inline void race_keep(race_result *r, double seconds)
{
    r->seconds = r->seconds < seconds ? r->seconds : seconds; /* a NaN is taken */
    for (size_t i = 0; i < RACE_KEPT && i <= r->slices; i++) {
        if (i == r->slices || seconds < r->quickest[i]) {
            double later = r->quickest[i];
            r->quickest[i] = seconds;
            seconds = later;
        }
    }
    r->slices++;
}

/* How much longer the median slice took than the best. The worst would show only whether the
 * process was ever interrupted. For races of up to 2 * RACE_KEPT - 1 rounds. */
static inline double race_spread(const race_result *r)
{
    return (r->quickest[r->slices / 2] / r->seconds) - 1;
}

/* Seconds a call, or NaN. Doubles *calls until a slice is long enough. */
static inline double race_turn(race_calls *run, void *context, size_t rival, double slice_seconds,
                               size_t *calls)
{
    /* Where calls are short, one that is not timed takes the caches back from the last rival. */
    if (!run(context, rival, 0) || (*calls > 1 && !run(context, rival, 1))) {
        return NAN;
    }
    for (;; *calls *= 2) {
        double start = seconds_now();
        if (!run(context, rival, *calls)) {
            return NAN;
        }
        double elapsed = seconds_now() - start;
        if (elapsed >= slice_seconds) {
            return elapsed / (double)*calls;
        }
    }
}

static inline void race(const race_rules *rules, race_calls *run, void *context, size_t rivals,
                        race_result *results)
{
    for (size_t i = 0; i < rivals; i++) {
        results[i] = (race_result){.seconds = INFINITY, .calls = 1};
    }
    double end = seconds_now() + rules->seconds;
    size_t left = rivals;
    for (size_t round = 0; round < rules->most_rounds && left > 0; round++) {
        if (round >= rules->least_rounds && seconds_now() >= end) {
            return;
        }
        for (size_t i = 0; i < rivals; i++) {
            race_result *r = &results[i];
            if (!isnan(r->seconds)) {
                double seconds = race_turn(run, context, i, rules->slice_seconds, &r->calls);
                race_keep(r, seconds);
                left -= isnan(seconds) ? 1 : 0;
            }
        }
    }
}

#endif
