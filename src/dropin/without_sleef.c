/* Our own f64 functions, under the names that the precise stages call in SLEEF.
 *
 * A preloaded library must not load SLEEF. The loader would give that copy to every other user in
 * the process, such as a PyTorch that needs a later release. The stages rely only on an error
 * bound, which correctly rounded functions keep. */
#include "samebits.h"

#define UNARY(f, accuracy)                                                                         \
    double Sleef_##f##_##accuracy(double x)                                                        \
    {                                                                                              \
        return sb_##f(x);                                                                          \
    }
#define BINARY(f, accuracy)                                                                        \
    double Sleef_##f##_##accuracy(double a, double b)                                              \
    {                                                                                              \
        return sb_##f(a, b);                                                                       \
    }

/* clang-format off */
UNARY(exp, u10) UNARY(exp2, u10) UNARY(exp10, u10) UNARY(expm1, u10)
UNARY(log, u10) UNARY(log2, u10) UNARY(log10, u10) UNARY(log1p, u10) UNARY(cbrt, u10)
UNARY(sin, u10) UNARY(cos, u10) UNARY(tan, u10) UNARY(asin, u10) UNARY(acos, u10) UNARY(atan, u10)
UNARY(sinh, u10) UNARY(cosh, u10) UNARY(tanh, u10)
UNARY(asinh, u10) UNARY(acosh, u10) UNARY(atanh, u10) UNARY(erf, u10) UNARY(erfc, u15)
BINARY(pow, u10) BINARY(atan2, u10)
