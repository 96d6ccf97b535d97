/* Lane unit, for one lane with FMA only: the ordinary calls of libm. */
#define LANES_DEPTH 1
#include "src/dropin/libm/ordinary.h"

#define SCALAR(name, type, T, arity, kind, sizes)                                                  \
    T sbi_scalar_##name##_##type(PARAMETERS_##arity(T))                                            \
    {                                                                                              \
        if (IS_ORDINARY(type, kind, sizes, a, LAST_##arity))                                       \
            return name##_##type(PASSED_##arity);                                                  \
        return sbi_careful_##name##_##type(PASSED_##arity);                                        \
    }
#define BOTH_TYPES(c_name, name, arity, kind, vector, in_f64, in_f32)                              \
    SCALAR(name, f64, double, arity, kind, in_f64) SCALAR(name, f32, float, arity, kind, in_f32)

SBI_LIBM_KERNELS(BOTH_TYPES)
