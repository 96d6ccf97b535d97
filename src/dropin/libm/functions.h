/* The functions that C has too, and how the drop-in for libm runs them.
 *
 * A call is **ordinary** if the caller rounds to nearest, and the arguments are in a range where
 * the kernel meets no subnormal and raises no flag but inexact. It then goes straight to the
 * kernel, since even reading the control register costs as much as glibc's exp. Any other call is
 * **careful**: it takes the guard, and its flags and errno are set from the result.
 *
 * kind       See faults.h.
 * vector     Whether libmvec has it.
 * ordinary   For each type, the sizes that an argument lies strictly between: the least, the most
 *            if it is positive, and the most if it is negative. pow has a further test. */
#ifndef SBI_DROPIN_LIBM_FUNCTIONS_H
#define SBI_DROPIN_LIBM_FUNCTIONS_H

#include "kernels/functions.h"

/* clang-format off */
#define SBI_LIBM_FUNCTIONS(X)                                                                      \
/*    C's name  ours  arity  kind     vector  ordinary in double        in float */                \
    X(exp,      exp,     1, PLAIN,     YES, (0x1p-99, 708, 708),     (0x1p-30, 87, 87))            \
    X(exp2,     exp2,    1, POWER_OF_2, YES, (0x1p-99, 1020, 1020),  (0x1p-30, 125, 125))          \
    X(exp10,    exp10,   1, PLAIN,     YES, (0x1p-99, 307, 307),     (0x1p-99, 37, 37))            \
    X(expm1,    expm1,   1, PLAIN,     YES, (0x1p-99, 700, 700),     (0x1p-99, 87, 87))            \
    X(log,      log,     1, LOGARITHM, YES, (DBL_MIN, DBL_MAX, 0),   (FLT_MIN, FLT_MAX, 0))        \
    X(log2,     log2,    1, LOGARITHM, YES, (DBL_MIN, DBL_MAX, 0),   (FLT_MIN, FLT_MAX, 0))        \
    X(log10,    log10,   1, LOGARITHM, YES, (DBL_MIN, DBL_MAX, 0),   (FLT_MIN, FLT_MAX, 0))        \
    X(log1p,    log1p,   1, LOGARITHM, YES, (0x1p-99, 0x1p99, 1),    (0x1p-99, 0x1p99, 1))         \
    X(sqrt,     sqrt,    1, PLAIN,     NO,  (DBL_MIN, DBL_MAX, 0),   (FLT_MIN, FLT_MAX, 0))        \
    X(rsqrt,    rsqrt,   1, PLAIN,     NO,  (0x1p-300, 0x1p300, 0),  (0x1p-60, 0x1p60, 0))         \
    X(cbrt,     cbrt,    1, PLAIN,     YES, (0x1p-300, 0x1p300, 0x1p300), (0x1p-99, 0x1p99, 0x1p99)) \
    X(sin,      sin,     1, PLAIN,     YES, (0x1p-99, 0x1p99, 0x1p99), (0x1p-99, 0x1p33, 0x1p33))  \
    X(cos,      cos,     1, PLAIN,     YES, (0x1p-99, 0x1p99, 0x1p99), (0x1p-99, 0x1p33, 0x1p33))  \
    X(tan,      tan,     1, PLAIN,     YES, (0x1p-99, 0x1p99, 0x1p99), (0x1p-99, 0x1p33, 0x1p33))  \
    X(asin,     asin,    1, PLAIN,     YES, (0x1p-99, 1, 1),         (0x1p-99, 1, 1))              \
    X(acos,     acos,    1, LOGARITHM, YES, (0x1p-99, 1, 1),         (0x1p-99, 1, 1))              \
    X(atan,     atan,    1, PLAIN,     YES, (0x1p-99, 0x1p99, 0x1p99), (0x1p-60, 0x1p60, 0x1p60))  \
    X(sinh,     sinh,    1, PLAIN,     YES, (0x1p-99, 300, 300),     (0x1p-99, 87, 87))            \
    X(cosh,     cosh,    1, PLAIN,     YES, (0x1p-99, 300, 300),     (0x1p-99, 87, 87))            \
    X(tanh,     tanh,    1, PLAIN,     YES, (0x1p-99, 0x1p99, 0x1p99), (0x1p-99, 0x1p99, 0x1p99))  \
    X(asinh,    asinh,   1, PLAIN,     YES, (0x1p-99, 0x1p99, 0x1p99), (0x1p-60, 0x1p60, 0x1p60))  \
    X(acosh,    acosh,   1, LOGARITHM, YES, (1, 0x1p99, 0),          (1, 0x1p60, 0))               \
    X(atanh,    atanh,   1, LOGARITHM, YES, (0x1p-99, 1, 1),         (0x1p-99, 1, 1))              \
    X(erf,      erf,     1, PLAIN,     YES, (0x1p-99, 0x1p99, 0x1p99), (0x1p-99, 0x1p99, 0x1p99))  \
    X(erfc,     erfc,    1, PLAIN,     YES, (0x1p-99, 26, 0x1p99),   (0x1p-99, 9, 0x1p99))         \
    X(tgamma,   tgamma,  1, PLAIN,     NO,  (0x1p-99, 170, 0),       (0x1p-99, 34, 0))             \
    X(pow,      pow,     2, POWER,     YES, (0x1p-99, 0x1p99, 0x1p99), (0x1p-99, 0x1p99, 0x1p99))  \
    X(atan2,    atan2,   2, PLAIN,     YES, (0x1p-99, 0x1p99, 0x1p99), (0x1p-60, 0x1p60, 0x1p60))  \
    X(hypot,    hypot,   2, LENGTH,    YES, (0x1p-99, 0x1p99, 0x1p99), (0x1p-99, 0x1p99, 0x1p99))  \
    X(fminimum, minimum, 2, CHOICE,    NO,  (DBL_MIN, DBL_MAX, DBL_MAX), (FLT_MIN, FLT_MAX, FLT_MAX)) \
    X(fmaximum, maximum, 2, CHOICE,    NO,  (DBL_MIN, DBL_MAX, DBL_MAX), (FLT_MIN, FLT_MAX, FLT_MAX))

/* lgamma has a sign to store as well, so its exported names are written out. */
#define SBI_LIBM_KERNELS(X)                                                                        \
    SBI_LIBM_FUNCTIONS(X)                                                                          \
    X(lgamma,   lgamma,  1, LOGARITHM, NO,  (0x1p-99, 0x1p99, 0),    (0x1p-99, 0x1p99, 0))
/* clang-format on */

#endif
