/* The f64 functions as their tests and benchmark see them: inputs, and the first stage alone. */
#ifndef TESTS_F64_SUBJECTS_H
#define TESTS_F64_SUBJECTS_H

#include "tools/common/rng.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* The true value over 2^exponent is claimed to lie in [high + below, high + above]. */
typedef struct estimate {
    double high;
    double below;
    double above;
    int exponent;
    bool undecided; /* by the kernel's rounding test */
} estimate;

enum { SUBJECT_EDGES = 4 };

typedef struct subject {
    const char *name;
    /* From the C library. */
    long double (*approximate)(long double x);
    /* Null for sqrt. False if the kernel's result for x does not come from an estimate. */
    bool (*first_stage)(double x, estimate *e);
    /* The inputs over which results vary most. */
    double low;
    double high;
    /* Where results overflow, underflow or saturate, or the kernel changes its method. */
    double edges[SUBJECT_EDGES];
} subject;

enum { SUBJECT_COUNT = 8 };
extern const subject SUBJECTS[SUBJECT_COUNT];

/* Null if there is none. */
const subject *subject_find(const char *name);

/* A seeded input: everyday, near 0, 1 or an edge, of few bits, special, or any pattern. */
double subject_input(const subject *s, rng *r);

/* Whether x goes to the last stage. */
bool subject_is_undecided(const subject *s, double x);

/* Reads the next row "FUNCTION f64 INPUT RESULT", the last two being hex bit patterns, and skips
 * blank lines and those that start with '#'. Null at the end; a bad row ends the program. */
const subject *subject_read_case(FILE *file, uint64_t *input, uint64_t *result);

#endif
