/* Lane unit: uniform and normal f32 values. */
#define LANES_DEPTH 2
#include "kernels/random/real_f32.h"
#include "src/base/lanes/words.h"
#include "src/random/loops.h"

static size_t lanes(void)
{
    return LANES;
}

static void uniform(size_t n, const void *words, const sbi_scaling *scaling, void *y)
{
    const float scale = (float)scaling->scale, shift = (float)scaling->shift;
    const float stretch = (float)scaling->stretch, top = (float)scaling->top;
    for (size_t i = 0; i < n; i += LANES) {
        vf32 u = unit_f32(load((const uint32_t *)words + i));
        store((float *)y + i, lesser(mul(mul_add(u, scale, shift), stretch), top));
    }
}

static void normal(size_t n, const void *words, const sbi_scaling *scaling, void *y)
{
    const float scale = (float)scaling->scale, shift = (float)scaling->shift;
    for (size_t i = 0; i < n; i += 2 * LANES) {
        vu32 b;
        vu32 a = load_pairs((const uint32_t *)words + i, &b);
        vf32 second;
        vf32 first = normal_pair_f32(a, b, &second);
        store_pairs((float *)y + i, mul_add(first, scale, shift), mul_add(second, scale, shift));
    }
}

SBI_DEFINE const sbi_real_loops SBI_PER_VARIANT(sbi_real_f32) = {lanes, uniform, normal};
