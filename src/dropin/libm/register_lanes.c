/* Lane unit, for AVX2 or NEON only: the ordinary calls of libmvec. */
#include "src/base/lanes/single.h"

#include "src/dropin/libm/ordinary.h"

#define REGISTER(name, type, T, arity, kind, sizes)                                                \
    bool sbi_register_##name##_##type(const void *first, const void *last, void *y, bool half)     \
    {                                                                                              \
        half = half || sizeof(T) == 4;                                                             \
        v##type a = half ? load_twice((const T *)first) : load((const T *)first);                  \
        v##type b = arity == 1 ? a : half ? load_twice((const T *)last) : load((const T *)last);   \
        if (!IS_ORDINARY(type, kind, sizes, a, b))                                                 \
            return false;                                                                          \
        v##type result = name##_##type(PASSED_##arity);                                            \
        half ? store_lower((T *)y, result) : store((T *)y, result);                                \
        return true;                                                                               \
    }
#define BOTH_TYPES(c_name, name, arity, kind, vector, in_f64, in_f32)                              \
    SBI_IF_##vector(REGISTER(name, f64, double, arity, kind, in_f64)                               \
                        REGISTER(name, f32, float, arity, kind, in_f32))

SBI_LIBM_FUNCTIONS(BOTH_TYPES)
