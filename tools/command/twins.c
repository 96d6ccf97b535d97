#define _GNU_SOURCE /* exp10 */
#include "twins.h"

#include "common/functions.h"

#include <string.h>
#include <tgmath.h>

#define SQRT_2_OVER_PI (M_2_SQRTPI * M_SQRT1_2)

#ifdef __GLIBC__
#define EXP10(x) _Generic(x, float : exp10f, double : exp10)(x)
#else
#define EXP10(x) pow((real)10, x)
#endif

/* Each function by its usual formula, in x and, with two inputs, b[i]. <tgmath.h> picks the float
 * or double function, so one formula makes both loops. */
#define TWINS(X)                                                                                   \
    X(exp, exp(x))                                                                                 \
    X(exp2, exp2(x))                                                                               \
    X(expm1, expm1(x))                                                                             \
    X(log, log(x))                                                                                 \
    X(log2, log2(x))                                                                               \
    X(log10, log10(x))                                                                             \
    X(log1p, log1p(x))                                                                             \
    X(sqrt, sqrt(x))                                                                               \
    X(cbrt, cbrt(x))                                                                               \
    X(sin, sin(x))                                                                                 \
    X(cos, cos(x))                                                                                 \
    X(tan, tan(x))                                                                                 \
    X(asin, asin(x))                                                                               \
    X(acos, acos(x))                                                                               \
    X(atan, atan(x))                                                                               \
    X(sinh, sinh(x))                                                                               \
    X(cosh, cosh(x))                                                                               \
    X(tanh, tanh(x))                                                                               \
    X(asinh, asinh(x))                                                                             \
    X(acosh, acosh(x))                                                                             \
    X(atanh, atanh(x))                                                                             \
    X(erf, erf(x))                                                                                 \
    X(erfc, erfc(x))                                                                               \
    X(lgamma, lgamma(x))                                                                           \
    X(tgamma, tgamma(x))                                                                           \
    X(minimum, x < b[i] || isnan(x) ? x : b[i])                                                    \
    X(maximum, x > b[i] || isnan(x) ? x : b[i])                                                    \
    X(exp10, EXP10(x))                                                                             \
    X(rsqrt, 1 / sqrt(x))                                                                          \
    X(sigmoid, 1 / (1 + exp(-x)))                                                                  \
    X(silu, x / (1 + exp(-x)))                                                                     \
    X(softplus, log1p(exp(x)))                                                                     \
    X(logsigmoid, -log1p(exp(-x)))                                                                 \
    X(logit, log(x / (1 - x)))                                                                     \
    X(mish, (x)*tanh(log1p(exp(x))))                                                               \
    X(gelu, x / 2 * (1 + erf(x * (real)M_SQRT1_2)))                                                \
    X(gelu_tanh, x / 2 * (1 + tanh((real)SQRT_2_OVER_PI * (x + (real)0.044715 * x * x * x))))      \
    X(pow, pow(x, b[i]))                                                                           \
    X(atan2, atan2(x, b[i]))                                                                       \
    X(hypot, hypot(x, b[i]))                                                                       \
    X(logaddexp, fmax(x, b[i]) + log1p(exp(-fabs(x - b[i]))))

#define LOOP(name, type, formula)                                                                  \
    static void name(size_t n, const void *first, const void *second, void *y)                     \
    {                                                                                              \
        typedef type real;                                                                         \
        const real *b = second;                                                                    \
        (void)b;                                                                                   \
        for (size_t i = 0; i < n; i++) {                                                           \
            real x = ((const real *)first)[i];                                                     \
            ((real *)y)[i] = formula;                                                              \
        }                                                                                          \
    }
#define LOOPS(name, formula)                                                                       \
    LOOP(name##_floats, float, formula) LOOP(name##_doubles, double, formula)
#define ROW(name, ...) {#name, name##_floats, name##_doubles},

TWINS(LOOPS)

/* libm has nothing like these. */
#define erfinv_floats NULL
#define erfinv_doubles NULL
#define digamma_floats NULL
#define digamma_doubles NULL

twin_loop *find_twin(const char *function, sb_type type)
{
    static const struct {
        const char *function;
        twin_loop *floats;
        twin_loop *doubles;
    } twins[] = {SBI_FUNCTIONS(ROW)};
    for (size_t i = 0; i < sizeof twins / sizeof *twins; i++) {
        if (strcmp(function, twins[i].function) == 0) {
            return type == SB_F64 ? twins[i].doubles : twins[i].floats;
        }
    }
    return NULL;
}
