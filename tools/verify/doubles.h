/* What the verifier knows of each f64 function: where to sample it, and how to screen it. */
#ifndef VERIFY_DOUBLES_H
#define VERIFY_DOUBLES_H

#include "tools/common/rng.h"

#include <float.h>

enum { DOUBLE_EDGES = 4, BESIDE_AN_EDGE = 1024, BESIDE_EDGES = DOUBLE_EDGES * BESIDE_AN_EDGE };

/* The relative error allowed to the C library's value. */
static const long double LONG_DOUBLE_ERROR = 8 * LDBL_EPSILON;

typedef struct double_function {
    const char *name;
    /* From the C library. At most one is set; with neither, MPFR judges every result. */
    long double (*of_one)(long double x);
    long double (*of_two)(long double a, long double b);
    /* With one argument: the inputs over which results vary most; and where results overflow,
     * underflow or saturate, or the kernel changes its method. A low of -1 or more, and a high of
     * 1, are ends of the domain. Pairs come from cases.c. */
    double low;
    double high;
    double edges[DOUBLE_EDGES];
} double_function;

/* By sb_kernel.function. Null if there is none. */
const double_function *double_function_find(const char *name);

/* A seeded input: everyday, near 0, 1 or an edge, of few bits, special, or any pattern. */
double double_seeded(const double_function *f, rng *r);

/* The patterns on both sides of each edge, for an index below BESIDE_EDGES. */
uint64_t double_beside_edge(const double_function *f, uint64_t index);

#endif
