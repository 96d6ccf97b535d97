/* What the drop-in's lane units and its exported functions offer each other. NAME is ours. */
#ifndef SBI_DROPIN_LIBM_LOOPS_H
#define SBI_DROPIN_LIBM_LOOPS_H

#include <stdbool.h>

#include "src/base/target.h"
#include "src/dropin/libm/functions.h"
#include "src/frame/conversions.h"

/* Whether this CPU and SAMEBITS_TARGET allow the lane units. Both are false until the library has
 * loaded. */
SBI_EXTERN bool sbi_scalars_run, sbi_registers_run;

#define PARAMETERS_1(T) T a
#define PARAMETERS_2(T) T a, T b
#define ARGUMENTS_1(a, b) a
#define ARGUMENTS_2(a, b) a, b
#define PASSED_1 a
#define PASSED_2 a, b
#define LAST_1 a
#define LAST_2 b

/* The compiler's own vectors, which it passes in registers. */
#define VECTOR(T, lanes) SBI_EXPAND_JOIN(T, lanes)
#define DEFINE_VECTOR(T, lanes)                                                                    \
    typedef T VECTOR(T, lanes) __attribute__((vector_size((lanes) * sizeof(T))))
DEFINE_VECTOR(double, 2);
DEFINE_VECTOR(double, 4);
DEFINE_VECTOR(double, 8);
DEFINE_VECTOR(float, 2);
DEFINE_VECTOR(float, 4);
DEFINE_VECTOR(float, 8);
DEFINE_VECTOR(float, 16);

#define REGISTER_CALL(name, lanes) SBI_EXPAND_JOIN(sbi_##name, lanes)

/* sbi_scalar_NAME needs FMA, and passes a call that is not ordinary on to sbi_careful_NAME.
 * sbi_NAME_2, _4 and _8 need AVX2 or NEON, and pass one on to sbi_each_NAME, which goes lane by
 * lane. */
#define DECLARE_REGISTER(name, arity, T, lanes)                                                    \
    SBI_EXTERN VECTOR(T, lanes) REGISTER_CALL(name, lanes)(PARAMETERS_##arity(VECTOR(T, lanes)));
#define DECLARE_TYPE(name, arity, T)                                                               \
    SBI_EXTERN T sbi_scalar_##name(PARAMETERS_##arity(T));                                         \
    SBI_EXTERN T sbi_careful_##name(PARAMETERS_##arity(T));                                        \
    SBI_EXTERN sbi_loop sbi_each_##name;                                                           \
    DECLARE_REGISTER(name, arity, T, 2)
#define DECLARE(c_name, name, arity, ...)                                                          \
    DECLARE_TYPE(name##_f64, arity, double)                                                        \
    DECLARE_TYPE(name##_f32, arity, float)                                                         \
    DECLARE_REGISTER(name##_f64, arity, double, 4)                                                 \
    DECLARE_REGISTER(name##_f32, arity, float, 4)                                                  \
    DECLARE_REGISTER(name##_f32, arity, float, 8)
SBI_LIBM_KERNELS(DECLARE)

#endif
