/* Lane unit: the correctly rounded f32, f16 and bf16 functions. */
#define LANES_DEPTH 2
#include "src/elementwise/halves.h"
#include "src/frame/map.h"

#include "kernels/f32/functions.h"
#include "kernels/formats.h"

#define DEFINE_HALF(f, type, arity)                                                                \
    static void f##_##type##_vectors(size_t n, const void *a, const void *b, void *y)              \
    {                                                                                              \
        static const sbi_precise precise = SBI_PRECISE_##arity(f##_precise);                       \
        map_##type(n, a, b, y, f##_f32_vectors, &precise);                                         \
    }                                                                                              \
    DEFINE_LOOP(f##_##type, uint16_t, uint16_t)

#define DEFINE_DIRECT_HALF(f, type, arity)                                                         \
    static void f##_##type##_vectors(size_t n, const void *a, const void *b, void *y)              \
    {                                                                                              \
        (void)b;                                                                                   \
        for (size_t i = 0; i < n; i += LANES)                                                      \
            write_##type((uint16_t *)y + i,                                                        \
                         f##_for_half(ARGUMENTS_##arity(load_##type((const uint16_t *)a + i),      \
                                                        load_##type((const uint16_t *)b + i))));   \
    }                                                                                              \
    DEFINE_LOOP(f##_##type, uint16_t, uint16_t)

#define DEFINE_FUNCTION(f, arity)                                                                  \
    DEFINE_MAP(f##_f32, float, arity)                                                              \
    DEFINE_HALF(f, f16, arity)                                                                     \
    DEFINE_HALF(f, bf16, arity)

#define DEFINE_DIRECT_FUNCTION(f, arity)                                                           \
    DEFINE_MAP(f##_f32, float, arity)                                                              \
    DEFINE_DIRECT_HALF(f, f16, arity)                                                              \
    DEFINE_DIRECT_HALF(f, bf16, arity)

SBI_F32_FUNCTIONS(DEFINE_FUNCTION, DEFINE_DIRECT_FUNCTION)
