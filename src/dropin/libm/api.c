/* libm's real functions. */
#define _GNU_SOURCE
#include <math.h>

#include "samebits.h"
#include "src/base/formats.h"
#include "src/base/target.h"
#include "src/dropin/libm/faults.h"
#include "src/dropin/libm/loops.h"

bool sbi_scalars_run, sbi_registers_run;

__attribute__((constructor)) static void choose_paths(void)
{
#ifdef __x86_64__
    sbi_scalars_run = sbi_one_lane_variant() != SBI_BASELINE_VARIANT;
#else
    sbi_scalars_run = true;
#endif
    sbi_registers_run = sbi_variant() != sbi_one_lane_variant();
}

#define CAREFUL(name, suffix, type, T, arity, kind)                                                \
    T sbi_careful_##name##_##type(PARAMETERS_##arity(T))                                           \
    {                                                                                              \
        T y = sb_##name##suffix(PASSED_##arity);                                                   \
        return sbi_##type##_of_bits(                                                               \
            sbi_libm_report(SBI_##kind, SBI_TYPE_##type, sbi_bits_of_##type(a),                    \
                            sbi_bits_of_##type(LAST_##arity), sbi_bits_of_##type(y)));             \
    }
#define CAREFUL_IN_BOTH(c_name, name, arity, kind, ...)                                            \
    CAREFUL(name, , f64, double, arity, kind) CAREFUL(name, f, f32, float, arity, kind)
SBI_LIBM_KERNELS(CAREFUL_IN_BOTH)

#define CALL(name, ...)                                                                            \
    (SBI_LIKELY(sbi_scalars_run) ? sbi_scalar_##name(__VA_ARGS__) : sbi_careful_##name(__VA_ARGS__))
#define EXPORT(c_name, name, T, arity)                                                             \
    SBI_EXPORT T c_name(PARAMETERS_##arity(T))                                                     \
    {                                                                                              \
        return CALL(name, PASSED_##arity);                                                         \
    }
#define EXPORT_BOTH(c_name, name, arity, ...)                                                      \
    EXPORT(c_name, name##_f64, double, arity) EXPORT(c_name##f, name##_f32, float, arity)
SBI_LIBM_FUNCTIONS(EXPORT_BOTH)

#define EACH(c_name, name, T, arity)                                                               \
    void sbi_each_##name(size_t n, const void *a, const void *b, void *y)                          \
    {                                                                                              \
        (void)b;                                                                                   \
        for (size_t i = 0; i < n; i++)                                                             \
            ((T *)y)[i] = c_name(ARGUMENTS_##arity(((const T *)a)[i], ((const T *)b)[i]));         \
    }
#define EACH_IN_BOTH(c_name, name, arity, kind, vector, ...)                                       \
    SBI_IF_##vector(EACH(c_name, name##_f64, double, arity)                                        \
                        EACH(c_name##f, name##_f32, float, arity))
SBI_LIBM_FUNCTIONS(EACH_IN_BOTH)

/* C23's other name for log1p. */
EXPORT_BOTH(logp1, log1p, 1, )

/* What -ffinite-math-only called before glibc 2.31. */
#define FINITE(name, arity)                                                                        \
    EXPORT(__##name##_finite, name##_f64, double, arity)                                           \
    EXPORT(__##name##f_finite, name##_f32, float, arity)
/* clang-format off */
FINITE(exp, 1) FINITE(exp2, 1) FINITE(exp10, 1) FINITE(log, 1) FINITE(log2, 1) FINITE(log10, 1)
FINITE(sqrt, 1) FINITE(asin, 1) FINITE(acos, 1) FINITE(sinh, 1) FINITE(cosh, 1) FINITE(acosh, 1)
FINITE(atanh, 1) FINITE(pow, 2) FINITE(atan2, 2) FINITE(hypot, 2)

/* Of Gamma(x): 1 at the negative integers and at NaN, as in glibc. `size` is |x|. */
static int gamma_sign(bool negative, double size)
/* clang-format on */
{
    if (!negative || !isless(size, 0x1p52))
        return 1;
    int64_t whole = (int64_t)size;
    return whole == 0 || (whole % 2 == 0 && (double)whole != size) ? -1 : 1;
}

#define WITH_TWO_RESULTS(f, type, T)                                                               \
    SBI_EXPORT void sincos##f(T x, T *sine, T *cosine)                                             \
    {                                                                                              \
        *sine = CALL(sin_##type, x);                                                               \
        *cosine = CALL(cos_##type, x);                                                             \
    }                                                                                              \
    SBI_EXPORT T lgamma##f##_r(T x, int *sign)                                                     \
    {                                                                                              \
        *sign = gamma_sign(signbit(x), fabs##f(x));                                                \
        return CALL(lgamma_##type, x);                                                             \
    }                                                                                              \
    SBI_EXPORT T lgamma##f(T x)                                                                    \
    {                                                                                              \
        return lgamma##f##_r(x, &signgam);                                                         \
    }                                                                                              \
    SBI_EXPORT T __lgamma##f##_r_finite(T x, int *sign)                                            \
    {                                                                                              \
        return lgamma##f##_r(x, sign);                                                             \
    }                                                                                              \
    /* Its caller negates the result if the sign is below 0. */                                    \
    SBI_EXPORT T __gamma##f##_r_finite(T x, int *sign)                                             \
    {                                                                                              \
        *sign = 0;                                                                                 \
        return CALL(tgamma_##type, x);                                                             \
    }
WITH_TWO_RESULTS(, f64, double)
WITH_TWO_RESULTS(f, f32, float)
