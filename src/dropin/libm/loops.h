/* What the drop-in's lane units and its exported functions offer each other. NAME is ours. */
#ifndef SBI_DROPIN_LIBM_LOOPS_H
#define SBI_DROPIN_LIBM_LOOPS_H

#include <stdbool.h>

#include "src/base/compiler.h"
#include "src/dropin/libm/functions.h"

#define SBI_EXPORT __attribute__((visibility("default")))

#define PARAMETERS_1(T) T a
#define PARAMETERS_2(T) T a, T b
#define PASSED_1 a
#define PASSED_2 a, b
#define LAST_1 a
#define LAST_2 b

/* The kernel on one register of numbers: 4 with AVX2, and 2 with NEON, or on half as many doubles.
 * False, with nothing written, unless all are ordinary. */
typedef bool sbi_register_call(const void *a, const void *b, void *y, bool half);

/* sbi_scalar_NAME needs FMA, and passes a call that is not ordinary on to sbi_careful_NAME. */
#define DECLARE_TYPE(name, arity, T)                                                               \
    SBI_EXTERN T sbi_scalar_##name(PARAMETERS_##arity(T));                                         \
    SBI_EXTERN T sbi_careful_##name(PARAMETERS_##arity(T));                                        \
    SBI_EXTERN sbi_register_call sbi_register_##name;
#define DECLARE(c_name, name, arity, ...)                                                          \
    DECLARE_TYPE(name##_f64, arity, double) DECLARE_TYPE(name##_f32, arity, float)
SBI_LIBM_KERNELS(DECLARE)

/* Whether this CPU and SAMEBITS_TARGET allow them. Both are false until the library has loaded. */
SBI_EXTERN bool sbi_scalars_run, sbi_registers_run;

#endif
