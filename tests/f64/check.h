/* Checks the f64 kernels of one function, on every target, against MPFR. */
#ifndef TESTS_F64_CHECK_H
#define TESTS_F64_CHECK_H

#include "subjects.h"

#include <float.h>

enum { CHECK_BATCH = 4096 };

/* The relative error allowed to subject.approximate. */
static const long double SCREEN_ERROR = 8 * LDBL_EPSILON;

typedef struct tally {
    uint64_t inputs;
    uint64_t by_mpfr;  /* results that MPFR judged; long double settled the rest */
    uint64_t faults;   /* the first few are printed */
    double fast_ulp;   /* the fast kernel's largest error, */
    double fast_input; /* and where */
} tally;

/* n is at most CHECK_BATCH. `expected`, if not null, holds the correctly rounded results too. */
void check_batch(const subject *s, size_t n, const double *x, const uint64_t *expected, tally *t);

void check_seeded(const subject *s, uint64_t count, tally *t);

#endif
