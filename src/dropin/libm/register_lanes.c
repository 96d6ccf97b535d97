/* Lane unit, for AVX2 or NEON only: libmvec's calls on REGISTER_LANES numbers. It is built once
 * for each such count. */
#include "src/base/lanes/single.h"

#include "src/dropin/libm/ordinary.h"

#define REGISTER(name, type, T, arity, kind, sizes)                                                \
    VECTOR(T, REGISTER_LANES)                                                                      \
    REGISTER_CALL(name##_##type, REGISTER_LANES)(PARAMETERS_##arity(VECTOR(T, REGISTER_LANES)))    \
    {                                                                                              \
        v##type first = from_register<T>(a);                                                       \
        v##type last = from_register<T>(LAST_##arity);                                             \
        if (IS_ORDINARY(type, kind, sizes, first, last))                                           \
            return to_register<decltype(a)>(name##_##type(ARGUMENTS_##arity(first, last)));        \
        return by_lanes(sbi_each_##name##_##type, a, LAST_##arity);                                \
    }

template <class V, class F>
static SBI_NOINLINE V by_lanes(F each, V a, V b)
{
    each(LANES, &a, &b, &a);
    return a;
}

#if REGISTER_LANES == 8
#define IF_DOUBLES SBI_IF_NO
#else
#define IF_DOUBLES SBI_IF_YES
#endif
#if REGISTER_LANES == 2 && defined(__x86_64__)
#define IF_FLOATS SBI_IF_NO
#else
#define IF_FLOATS SBI_IF_YES
#endif
#define BOTH_TYPES(c_name, name, arity, kind, vector, in_f64, in_f32)                              \
    SBI_IF_##vector(IF_DOUBLES(REGISTER(name, f64, double, arity, kind, in_f64))                   \
                        IF_FLOATS(REGISTER(name, f32, float, arity, kind, in_f32)))

SBI_LIBM_FUNCTIONS(BOTH_TYPES)
