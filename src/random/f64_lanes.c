/* Lane unit: uniform, normal and truncated normal f64 values. */
#define LANES_DEPTH 1
#include "kernels/random/truncated.h"
#include "src/base/lanes/words.h"
#include "src/random/loops.h"

static size_t lanes(void)
{
    return LANES;
}

static void uniform(size_t n, const void *words, const sbi_scaling *scaling, void *y)
{
    const sbi_scaling s = *scaling;
    for (size_t i = 0; i < n; i += LANES) {
        vf64 u = unit_f64(load((const uint64_t *)words + i));
        store((double *)y + i, lesser(mul(mul_add(u, s.scale, s.shift), s.stretch), s.top));
    }
}

static void normal(size_t n, const void *words, const sbi_scaling *scaling, void *y)
{
    const sbi_scaling s = *scaling;
    for (size_t i = 0; i < n; i += 2 * LANES) {
        vu64 b;
        vu64 a = load_pairs((const uint64_t *)words + i, &b);
        vf64 second;
        vf64 first = normal_pair_f64(a, b, &second);
        store_pairs((double *)y + i, mul_add(first, s.scale, s.shift),
                    mul_add(second, s.scale, s.shift));
    }
}

SBI_DEFINE const sbi_real_loops SBI_PER_VARIANT(sbi_real_f64) = {lanes, uniform, normal};

SBI_DEFINE void SBI_PER_VARIANT(sbi_truncated)(size_t n, const uint64_t *blocks,
                                               const sbi_truncation *truncation, double *y)
{
    const sbi_truncation t = *truncation;
    for (size_t i = 0; i < n; i += LANES) {
        vu64 b;
        vu64 a = load_pairs(blocks + 2 * i, &b);
        store(y + i, truncated_attempt(&t, a, b));
    }
}
