/* The public element-wise functions and the kernel table, both expanded from the function list. */
#include <string.h>

#include "kernels/functions.h"
#include "samebits.h"
#include "src/base/formats.h"
#include "src/base/target.h"
#include "src/elementwise/plan.h"
#include "src/frame/conversions.h"

/* Every list entry becomes KERNEL(name, function, class, input, output, arity, bound). */
#define ULP(bound) bound
#define ROUNDED(f, type, arity) KERNEL(f##_##type, f, SB_CORRECTLY_ROUNDED, type, type, arity, 0.5)
#define FAST(f, type, arity, bound) KERNEL(f##_fast_##type, f, SB_FAST, type, type, arity, bound)
/* clang-format off */
#define FUNCTION(f, arity, halves, has_f64, fast_f32, fast_f64, ...)                               \
    ROUNDED(f, f32, arity) ROUNDED(f, f16, arity) ROUNDED(f, bf16, arity)                          \
    SBI_IF_##has_f64(ROUNDED(f, f64, arity))                                                       \
    SBI_IF_##fast_f32(FAST(f, f32, arity, fast_f32))                                               \
    SBI_IF_##fast_f64(FAST(f, f64, arity, fast_f64))
/* clang-format on */
#define CONVERSION(from, to) KERNEL(from##_to_##to, convert, SB_CORRECTLY_ROUNDED, from, to, 1, 0.5)
#define ALL_KERNELS SBI_FUNCTIONS(FUNCTION) SBI_CONVERSIONS(CONVERSION)

#define PUBLIC_FUNCTION_1(name, in, out)                                                           \
    void sb_##name(size_t n, const element_##in *x, element_##out *y)                              \
    {                                                                                              \
        sbi_map(&name, n, x, NULL, y);                                                             \
    }
#define PUBLIC_FUNCTION_2(name, in, out)                                                           \
    void sb_##name(size_t n, const element_##in *a, const element_##in *b, element_##out *y)       \
    {                                                                                              \
        sbi_map(&name, n, a, b, y);                                                                \
    }

#define KERNEL(name, function, class, in, out, arity, ulp)                                         \
    SBI_VARIANT_TABLE(sbi_loop, sbi_##name);                                                       \
    static const sbi_kernel name = {{#name, #function, class, SBI_TYPE_##in, SBI_TYPE_##out,       \
                                     arity, ulp, (void (*)(void))sb_##name},                       \
                                    sbi_##name};                                                   \
    PUBLIC_FUNCTION_##arity(name, in, out)
ALL_KERNELS
#undef KERNEL

/* sincos is sin and cos, in the order that reads x before an output replaces it. */
#define SINCOS(type)                                                                               \
    void sb_sincos_##type(size_t n, const element_##type *x, element_##type *sine,                 \
                          element_##type *cosine)                                                  \
    {                                                                                              \
        if (sine != x)                                                                             \
            sbi_map(&sin_##type, n, x, NULL, sine);                                                \
        sbi_map(&cos_##type, n, x, NULL, cosine);                                                  \
        if (sine == x)                                                                             \
            sbi_map(&sin_##type, n, x, NULL, sine);                                                \
    }
SINCOS(f16)
SINCOS(bf16)
SINCOS(f32)
SINCOS(f64)

#define KERNEL(name, ...) &(name).about,
static const sb_kernel *const KERNELS[] = {ALL_KERNELS};

size_t sb_kernel_count(void)
{
    return SBI_COUNT(KERNELS);
}

const sb_kernel *sb_kernel_at(size_t index)
{
    return index < SBI_COUNT(KERNELS) ? KERNELS[index] : NULL;
}

const sb_kernel *sb_find_kernel(const char *name)
{
    for (size_t i = 0; name != NULL && i < SBI_COUNT(KERNELS); i++)
        if (strcmp(name, KERNELS[i]->name) == 0)
            return KERNELS[i];
    return NULL;
}
