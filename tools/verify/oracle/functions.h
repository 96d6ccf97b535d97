/* How the oracle evaluates each function. Private to this directory. */
#ifndef VERIFY_FUNCTIONS_H
#define VERIFY_FUNCTIONS_H

#include "oracle.h"

/* Exactly one of the three is set. */
struct oracle_function {
    const char *name;
    /* Correctly rounded, with MPFR's ternary value. */
    int (*unary)(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t direction);
    int (*binary)(mpfr_ptr y, mpfr_srcptr a, mpfr_srcptr b, mpfr_rnd_t direction);
    /* A lower bound for MPFR_RNDD and an upper one for MPFR_RNDU, which tighten as y's precision
     * grows. y is none of the inputs. */
    void (*bound)(mpfr_ptr y, mpfr_srcptr a, mpfr_srcptr b, mpfr_rnd_t side);
};

#endif
