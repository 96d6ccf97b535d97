/* One kernel's proof, on many threads. The target is the process's, so one runs at a time. */
#ifndef VERIFY_PROOF_H
#define VERIFY_PROOF_H

#include "check.h"
#include "neighbours.h"

typedef struct proof_options {
    const char *const *targets; /* the first is checked, and the others compared with it */
    size_t target_count;
    int threads;
    bool digest_only; /* skip the oracle and the neighbours */
    FILE *log;        /* takes the first few faults; may be null */
    FILE *progress;   /* a terminal, or null */
} proof_options;

typedef struct proof_result {
    uint64_t faults; /* the proof stops early once there are many */
    uint64_t consulted;
    uint64_t digest;
    double top_score;       /* of hardest[0] */
    bool ran_without_draft; /* as well as with it */
    int neighbour_count;
    neighbour neighbours[MAX_NEIGHBOURS];
    int hardest_count;
    operands hardest[RECORDS_MAX_HARDEST];
} proof_result;

/* Null, or why the proof could not run. */
const char *prove(const plan *p, const proof_options *options, proof_result *result);

#endif
