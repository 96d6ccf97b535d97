/* The functions of one number: each is the loop of its array function, on the plain C lanes. */
#include "kernels/functions.h"
#include "samebits.h"
#include "src/base/guard.h"
#include "src/frame/conversions.h"

SBI_INLINE void run_once(sbi_loop *const *loops, const void *a, const void *b, void *y)
{
    size_t variant = sbi_one_lane_variant();
    sbi_guard guard;
    sbi_guard_enter(&guard, variant);
    loops[variant](1, a, b, y);
    sbi_guard_leave(&guard);
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define SCALAR_1(name, kernel, T)                                                                  \
    T sb_##name(T x)                                                                               \
    {                                                                                              \
        run_once(kernel, &x, NULL, &x);                                                            \
        return x;                                                                                  \
    }
#define SCALAR_2(name, kernel, T)                                                                  \
    T sb_##name(T a, T b)                                                                          \
    {                                                                                              \
        run_once(kernel, &a, &b, &a);                                                              \
        return a;                                                                                  \
    }
#define BOTH_TYPES(name, arity, ...)                                                               \
    SBI_VARIANT_TABLE(sbi_loop, sbi_##name##_f64);                                                 \
    SBI_VARIANT_TABLE(sbi_loop, sbi_##name##_f32);                                                 \
    SCALAR_##arity(name, sbi_##name##_f64, double) SCALAR_##arity(name##f, sbi_##name##_f32, float)
// NOLINTEND(bugprone-macro-parentheses)

SBI_FUNCTIONS(BOTH_TYPES)

void sb_sincos(double x, double *sine, double *cosine)
{
    run_once(sbi_sin_f64, &x, NULL, sine);
    run_once(sbi_cos_f64, &x, NULL, cosine);
}

void sb_sincosf(float x, float *sine, float *cosine)
{
    run_once(sbi_sin_f32, &x, NULL, sine);
    run_once(sbi_cos_f32, &x, NULL, cosine);
}
