/* The stages of each correctly rounded f64 kernel, one at a time, for its tests and benchmark. */
#ifndef TESTS_F64_STAGES_H
#define TESTS_F64_STAGES_H

#include "src/base/refine.h"

/* The true value over 2^exponent is claimed to lie in [high + below, high + above]. */
typedef struct estimate {
    double high;
    double below;
    double above;
    int exponent;
    bool open; /* by Ziv's test */
} estimate;

typedef struct stages {
    const char *kernel;
    /* x holds the arguments. False if the kernel's result does not come from an estimate there. */
    bool (*first)(const double *x, estimate *e);
    sbi_refiner last;
} stages;

/* Null past the end. sqrt, minimum and maximum, which have no stages, are left out. */
const stages *stages_at(size_t index);

/* Whether these arguments go to the last stage. */
bool is_left_open(const stages *s, const double *x);

#endif
