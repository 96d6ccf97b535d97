/* Every element-wise function, with what the library, the tools and the tests know of it.
 *
 * arity      1 or 2. Each function has NAME_f32, correctly rounded, in kernels/f32.
 * halves     How f16 and bf16 follow. TESTED: from NAME_f32, and NAME_precise at a boundary.
 *            DIRECT: from NAME_for_half, whose floats can be rounded again without a test.
 * f64        Whether there is NAME_f64, correctly rounded, in kernels/f64.
 * fast       Whether there are NAME_fast_f32 and NAME_fast_f64, and their error bounds.
 * draft      Whether there is NAME_draft, in kernels/f32_drafts, for long arrays.
 * domain     The ends of the first arguments that give no NaN, whatever number the second is,
 *            poles apart.
 * laws       See tools/common/functions.h. A test holds them and the domain against MPFR. */
#ifndef SBI_KERNELS_FUNCTIONS_H
#define SBI_KERNELS_FUNCTIONS_H

/* clang-format off */
#define SBI_FUNCTIONS(X)                                                                           \
/*    name    arity  halves  f64  fast f32  fast f64  draft domain    laws */                      \
    X(exp,        1, TESTED, YES, ULP(2.0), ULP(2.0), YES, -INF, INF, RISING | TWO_TRIES)          \
    X(exp2,       1, TESTED, YES, NO,       NO,       YES, -INF, INF, RISING | TWO_TRIES)          \
    X(exp10,      1, TESTED, YES, NO,       NO,       YES, -INF, INF, RISING)                      \
    X(expm1,      1, TESTED, YES, NO,       NO,       NO,  -INF, INF, RISING)                      \
    X(log,        1, TESTED, YES, ULP(3.3), ULP(2.0), YES, 0,    INF, RISING)                      \
    X(log2,       1, TESTED, YES, NO,       NO,       YES, 0,    INF, RISING)                      \
    X(log10,      1, TESTED, YES, NO,       NO,       YES, 0,    INF, RISING)                      \
    X(log1p,      1, TESTED, YES, NO,       NO,       YES, -1,   INF, RISING)                      \
    X(sqrt,       1, DIRECT, YES, NO,       NO,       NO,  0,    INF, RISING)                      \
    X(rsqrt,      1, DIRECT, YES, NO,       NO,       YES, 0,    INF, FALLING)                     \
    X(cbrt,       1, TESTED, YES, NO,       NO,       YES, -INF, INF, ODD | RISING)                \
    X(sin,        1, TESTED, YES, ULP(2.9), NO,       NO,  -INF, INF, ODD | PERIODIC | WITHIN_ONE) \
    X(cos,        1, TESTED, YES, ULP(2.9), NO,       NO,  -INF, INF, EVEN | PERIODIC | WITHIN_ONE)\
    X(tan,        1, TESTED, YES, NO,       NO,       NO,  -INF, INF, ODD | PERIODIC)              \
    X(asin,       1, TESTED, YES, NO,       NO,       YES, -1,   1,   ODD | RISING)                \
    X(acos,       1, TESTED, YES, NO,       NO,       YES, -1,   1,   FALLING)                     \
    X(atan,       1, TESTED, YES, NO,       NO,       NO,  -INF, INF, ODD | RISING)                \
    X(sinh,       1, TESTED, YES, NO,       NO,       NO,  -INF, INF, ODD | RISING)                \
    X(cosh,       1, TESTED, YES, NO,       NO,       NO,  -INF, INF, EVEN)                        \
    X(tanh,       1, TESTED, YES, ULP(2.7), ULP(3.5), NO,  -INF, INF, ODD | RISING | WITHIN_ONE)   \
    X(asinh,      1, TESTED, YES, NO,       NO,       YES, -INF, INF, ODD | RISING)                \
    X(acosh,      1, TESTED, YES, NO,       NO,       YES, 1,    INF, RISING)                      \
    X(atanh,      1, TESTED, YES, NO,       NO,       YES, -1,   1,   ODD | RISING)                \
    X(erf,        1, TESTED, YES, ULP(2.4), NO,       YES, -INF, INF, ODD | RISING | WITHIN_ONE)   \
    X(erfc,       1, TESTED, YES, NO,       NO,       YES, -INF, INF, FALLING)                     \
    X(erfinv,     1, TESTED, YES, NO,       NO,       NO,  -1,   1,   ODD | RISING | SLOW)         \
    X(lgamma,     1, TESTED, YES, NO,       NO,       NO,  -INF, INF, POLES | SLOW)                \
    X(tgamma,     1, TESTED, YES, NO,       NO,       NO,  -INF, INF, POLES | SLOW)                \
    X(digamma,    1, TESTED, YES, NO,       NO,       NO,  -INF, INF, POLES | SLOW)                \
    X(sigmoid,    1, TESTED, YES, ULP(2.5), ULP(3.5), YES, -INF, INF, RISING | WITHIN_ONE)         \
    X(logit,      1, TESTED, YES, NO,       NO,       NO,  0,    1,   RISING)                      \
    X(logsigmoid, 1, TESTED, YES, NO,       NO,       NO,  -INF, INF, RISING)                      \
    X(softplus,   1, TESTED, YES, NO,       NO,       NO,  -INF, INF, RISING)                      \
    X(silu,       1, TESTED, YES, ULP(2.4), NO,       NO,  -INF, INF, GATED | HALF_GATE)           \
    X(gelu,       1, TESTED, YES, ULP(3.2), NO,       NO,  -INF, INF, GATED | HALF_GATE)           \
    X(gelu_tanh,  1, TESTED, YES, ULP(2.4), NO,       NO,  -INF, INF, GATED | HALF_GATE)           \
    X(mish,       1, TESTED, YES, NO,       NO,       NO,  -INF, INF, GATED)                       \
    X(pow,        2, TESTED, YES, NO,       NO,       NO,  0,    INF, 0)                           \
    X(atan2,      2, TESTED, YES, NO,       NO,       NO,  -INF, INF, ODD)                         \
    X(hypot,      2, DIRECT, YES, NO,       NO,       NO,  -INF, INF, EVEN | SYMMETRIC)            \
    X(logaddexp,  2, TESTED, YES, NO,       NO,       NO,  -INF, INF, RISING | SYMMETRIC)          \
    X(minimum,    2, DIRECT, YES, NO,       NO,       NO,  -INF, INF, RISING | SYMMETRIC | EXACT)  \
    X(maximum,    2, DIRECT, YES, NO,       NO,       NO,  -INF, INF, RISING | SYMMETRIC | EXACT)
/* clang-format on */

/* SBI_IF_##column(code) keeps the code unless the column says NO. */
#define SBI_IF_NO(...)
#define SBI_IF_YES(...) __VA_ARGS__
#define SBI_IF_ULP(bound) SBI_IF_YES

#endif
