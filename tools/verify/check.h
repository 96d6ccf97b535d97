/* Checks the results in a block: by a cheap screen where there is one, else by the oracle. */
#ifndef VERIFY_CHECK_H
#define VERIFY_CHECK_H

#include "judge.h"
#include "screen.h"

#include <stdatomic.h>
#include <stdio.h>

/* Shared by all threads. */
typedef struct tally {
    FILE *log; /* takes the first few faults; may be null */
    atomic_uint_fast64_t faults;
    atomic_uint_fast64_t consulted; /* inputs that went to the oracle */
} tally;

/* An input with its hardness, or for a fast kernel its error in ULP. */
typedef struct scored {
    double score;
    operands in;
} scored;

/* One for each thread. */
typedef struct checker {
    const plan *plan;
    tally *tally;
    screen *screen;
    double worst_ulp;
    scored hardest; /* since the caller last cleared it */
} checker;

void check_block(checker *c, const block *b);

void report_fault(tally *t, const sb_kernel *kernel, operands in, uint64_t got, verdict found);

/* The ways to check, for check_block() to choose from. */
void check_by_oracle(checker *c, const block *b, size_t i);
void check_rounded_f32(checker *c, const block *b);
void check_fast_f32(checker *c, const block *b);
bool screen_passes_f64(const checker *c, operands in, uint64_t got);

#endif
