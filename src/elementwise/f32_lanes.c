/* Lane unit: the correctly rounded f32, f16 and bf16 functions. */
#define LANES_DEPTH 2
#include "src/elementwise/drafts.h"
#include "src/elementwise/halves.h"
#include "src/frame/map.h"

#include "kernels/f32/all.h"
#include "kernels/f32_drafts/all.h"
#include "kernels/formats.h"
#include "kernels/functions.h"

#define REFINER_1(precise) precise, NULL
#define REFINER_2(precise) NULL, precise

#define TESTED_HALF(f, type, arity)                                                                \
    static const sbi_refiner refiner = {REFINER_##arity(f##_precise)};                             \
    map_##type(n, a, b, y, f##_f32_vectors, &refiner)

#define DIRECT_HALF(f, type, arity)                                                                \
    (void)b;                                                                                       \
    for (size_t i = 0; i < n; i += LANES)                                                          \
    write_##type((uint16_t *)y + i,                                                                \
                 f##_for_half(ARGUMENTS_##arity(load_##type((const uint16_t *)a + i),              \
                                                load_##type((const uint16_t *)b + i))))

#define DEFINE_HALF(f, type, arity, halves)                                                        \
    static void f##_##type##_vectors(size_t n, const void *a, const void *b, void *y)              \
    {                                                                                              \
        halves##_HALF(f, type, arity);                                                             \
    }                                                                                              \
    DEFINE_LOOP(f##_##type, uint16_t, uint16_t)

#define DEFINE_F32_DRAFT_NO(f, arity) DEFINE_MAP(f##_f32, float, arity)
#define DEFINE_F32_DRAFT_YES(f, arity) DEFINE_DRAFTED_MAP(f)

#define DEFINE_FUNCTION(f, arity, halves, f64, fast_f32, fast_f64, draft, ...)                     \
    DEFINE_F32_DRAFT_##draft(f, arity) DEFINE_HALF(f, f16, arity, halves)                          \
        DEFINE_HALF(f, bf16, arity, halves)

SBI_FUNCTIONS(DEFINE_FUNCTION)
