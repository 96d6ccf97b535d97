/* The command's side of a probe: what a callback of family.h leaves behind. */
#ifndef SAMEBITS_COMMAND_PROBE_H
#define SAMEBITS_COMMAND_PROBE_H

#include "command.h"

#include <samebits/sweep.h>

enum { PROBE_MAX_CHECKS = 16 };

/* Starts as {.request = r}, serves any number of runs of one kernel, and ends in probe_close(). */
struct probe {
    const request *request;
    const array_kernel *kernel;
    rng rng;
    size_t threads;
    struct block *blocks;

    /* For `bench --lib`: an element-wise function, and what calls any function on the context of a
     * timed_case. The case's own `run` is null if nothing of ours is timed beside it. */
    const sb_kernel *foreign;
    void (*run_foreign)(void *context);

    uint64_t hash; /* of the latest run's record */

    /* If set, the first record is kept, and later ones are compared with it. */
    bool compares_records;
    unsigned char *first_record;
    size_t first_record_bytes;
    size_t record_bytes;
    size_t record_calls;
    bool has_first_record;

    uint64_t compared;
    const char *checks[PROBE_MAX_CHECKS];
    size_t check_count;

    /* The first failure, if failed_check is set. */
    const char *failed_check;
    const char *failed_target;
    char failure[768];
};

/* Runs a callback, which may be null, on the current target, with a number of threads. */
void probe_run(probe *p, const array_kernel *kernel, probe_callback *callback, uint64_t seed,
               size_t threads);

/* Frees the memory that the running callback has so far. */
void probe_release(probe *p);
void probe_close(probe *p);

/* bench.c: the lengths to time, and 0 after the last. */
size_t bench_length_at(const request *r, size_t index);

/* Adds a name to the checks that ran, unless it is there. */
void probe_note_check(probe *p, const char *check);

#endif
