/* The true value of every element-wise function, from MPFR. Safe from many threads. */
#ifndef VERIFY_ORACLE_H
#define VERIFY_ORACLE_H

#include "tools/common/element.h"

#define MPFR_USE_INTMAX_T
#include <mpfr.h>

typedef struct oracle_function oracle_function;

/* The function with this sb_kernel.function name ("exp", "pow", "convert"), or null. */
const oracle_function *oracle_find(const char *name);

/* f(a) or f(a, b), rounded once to nearest even in `output`. One-argument functions ignore b. */
uint64_t oracle_result(const oracle_function *f, sb_type input, sb_type output, uint64_t a,
                       uint64_t b);

/* y = f(a) or f(a, b) with a relative error below 2^(2 - precision of y), never above the true
 * magnitude. Beyond MPFR's exponent range, y is merely huge or tiny. b may be null if unused. */
void oracle_value(const oracle_function *f, mpfr_ptr y, mpfr_srcptr a, mpfr_srcptr b);

/* The distance of `result` from the true value, in units of the last place of the true value.
 * An infinity counts as the first power of two past the finite numbers, and as exact for anything
 * beyond that. A NaN is exact for a NaN, and infinitely far from all else. */
double oracle_ulp_error(const oracle_function *f, sb_type type, uint64_t a, uint64_t b,
                        uint64_t result);

/* How hard the true value is to round: it is 2^-hardness ULP from a midpoint between two numbers of
 * `type`. At most about 200; 0 for exact midpoints and for results that are not finite. */
double oracle_hardness(const oracle_function *f, sb_type type, uint64_t a, uint64_t b);

/* x = the number with this pattern; exact if x has the type's precision. */
void oracle_set(mpfr_ptr x, sb_type type, uint64_t bits);

/* x rounded once to nearest even: subnormals, overflow and the one NaN included. */
uint64_t oracle_round(sb_type type, mpfr_srcptr x);

#endif
