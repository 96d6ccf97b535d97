/* libm's complex functions. The float ones round each part of the double result. */
#include <complex.h>
#include <errno.h>

#include "kernels/complex/exponential.h"
#include "kernels/complex/inverse.h"
#include "src/base/formats.h"
#include "src/base/guard.h"
#include "src/dropin/libm/faults.h"
#include "src/dropin/libm/loops.h"

typedef point recipe(point z, point w);

/* Reads and writes only through volatile bits, so that no arithmetic can move out of the guard. */
SBI_INLINE void run_recipe(recipe *f, sb_type type, const volatile uint64_t *in,
                           volatile uint64_t *out)
{
    double x[4];
    for (size_t i = 0; i < SBI_COUNT(x); i++)
        x[i] = type == SB_F64 ? sbi_f64_of_bits(in[i]) : sbi_f32_of_bits((uint32_t)in[i]);
    point z = f((point){x[0], x[1]}, (point){x[2], x[3]});
    const double y[] = {z.x, z.y};
    for (size_t i = 0; i < SBI_COUNT(y); i++)
        out[i] = type == SB_F64 ? (isnan(y[i]) ? SBI_NAN_F64 : sbi_bits_of_f64(y[i]))
                                : (isnan(y[i]) ? SBI_NAN_F32 : sbi_bits_of_f32((float)y[i]));
}

static void call(recipe *f, sbi_libm_kind kind, sb_type type, const uint64_t in[4], uint64_t out[2])
{
    int saved_errno = errno;
    sbi_guard guard;
    sbi_guard_enter(&guard, sbi_one_lane_variant());
    run_recipe(f, type, in, out);
    sbi_guard_leave(&guard);
    errno = saved_errno;
    sbi_complex_report(kind, type, 4, in, out);
}

#define PARTS(type, z) sbi_bits_of_##type(__real__ z), sbi_bits_of_##type(__imag__ z)
#define EXPORT(c_name, name, type, T, arity, kind)                                                 \
    SBI_EXPORT T complex c_name(PARAMETERS_##arity(T complex))                                     \
    {                                                                                              \
        const uint64_t in[] = {PARTS(type, a), PARTS(type, LAST_##arity)};                         \
        uint64_t out[2];                                                                           \
        call(name##_recipe, SBI_##kind, SBI_TYPE_##type, in, out);                                 \
        __real__ a = sbi_##type##_of_bits(out[0]);                                                 \
        __imag__ a = sbi_##type##_of_bits(out[1]);                                                 \
        return a;                                                                                  \
    }
#define EXPORT_BOTH(name, arity, kind)                                                             \
    static point name##_recipe(point a, point b)                                                   \
    {                                                                                              \
        (void)b;                                                                                   \
        return complex_##name(PASSED_##arity);                                                     \
    }                                                                                              \
    EXPORT(c##name, name, f64, double, arity, kind)                                                \
    EXPORT(c##name##f, name, f32, float, arity, kind)

EXPORT_BOTH(exp, 1, PLAIN)
EXPORT_BOTH(log, 1, LOGARITHM)
EXPORT_BOTH(sqrt, 1, PLAIN)
EXPORT_BOTH(pow, 2, PLAIN)
EXPORT_BOTH(sin, 1, PLAIN)
EXPORT_BOTH(cos, 1, PLAIN)
EXPORT_BOTH(tan, 1, PLAIN)
EXPORT_BOTH(sinh, 1, PLAIN)
EXPORT_BOTH(cosh, 1, PLAIN)
EXPORT_BOTH(tanh, 1, PLAIN)
EXPORT_BOTH(asin, 1, LOGARITHM)
EXPORT_BOTH(acos, 1, LOGARITHM)
EXPORT_BOTH(atan, 1, LOGARITHM)
EXPORT_BOTH(asinh, 1, LOGARITHM)
EXPORT_BOTH(acosh, 1, LOGARITHM)
EXPORT_BOTH(atanh, 1, LOGARITHM)

#define POLAR(f, T)                                                                                \
    SBI_EXPORT T cabs##f(T complex z)                                                              \
    {                                                                                              \
        return hypot##f(__real__ z, __imag__ z);                                                   \
    }                                                                                              \
    SBI_EXPORT T carg##f(T complex z)                                                              \
    {                                                                                              \
        return atan2##f(__imag__ z, __real__ z);                                                   \
    }
POLAR(, double)
POLAR(f, float)
