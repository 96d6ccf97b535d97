/* Lane unit: sums and means of a few floats, for adjacent columns.
 *
 * Every partial sum is a multiple of the last place of the least element, which is more than 2^-24
 * of that element. So the sum in a double is exact if n times the greatest is within 2^29 of the
 * least, and it needs no error bound. A mean is rounded twice, but to no harm: n times a midpoint
 * of two floats is a double, so only an exact quotient can land on one. */
#define LANES_DEPTH 2
#include "kernels/reduce/estimate.h"

#include "src/base/lanes/spans.h"
#include "src/reduce/loops.h"

/* Without the sign. Of two such keys, a difference of at most k << 24 bounds the ratio by 2^k, or
 * for a subnormal the ratio to the least normal number, whose last place it has. */
SBI_INLINE vu32 key_of(vf32 x)
{
    return add(bits_of(x), bits_of(x));
}

SBI_INLINE void fetch_ahead(const float *at)
{
    if (MAX_LANES > 1)
        __builtin_prefetch((const void *)((uintptr_t)at + 512));
}

SBI_INLINE bool sum_columns(size_t n, const sbi_lines *block, bool divided, float *results)
{
    const sbi_view x = block->x;
    const size_t width = block->width;
    const uint32_t infinity = UINT32_C(255) << 24;
    vu32 widest = splat(UINT32_C(0));
    FOR_EACH_SPAN(s, width, {
        const float *row = (const float *)x.data;
        fetch_ahead(row + s.at);
        vf64 sum = add(load_as_f64(SB_F32, row, s), 0.0);
        vu32 most = key_of(load_as_f32(SB_F32, row, s));
        vu32 least = sub(most, 1); /* which passes over zeros */
        UNROLL(3)
        for (size_t i = 1; i < n; i++) {
            row += x.column;
            fetch_ahead(row + s.at);
            vu32 key = key_of(load_as_f32(SB_F32, row, s));
            most = greater(key, most);
            least = lesser(sub(key, 1), least);
            sum = add(load_as_f64(SB_F32, row, s), sum);
        }
        /* A sum with an infinity or a NaN is right as it is. */
        widest = greater(drop(eq(lesser(most, infinity), infinity), sub(most, least)), widest);
        if (divided)
            sum = divide(sum, (double)(int)n);
        store_span(results, s, one_nan(narrow(sum)));
    });
    uint32_t limit = 29U << 24;
    for (size_t terms = 1; terms < n; terms *= 2)
        limit -= 1U << 24;
    return all(eq(greater(widest, limit), limit));
}

static bool sum_short_columns(const sbi_lines *block, bool divided, float *results)
{
    switch (block->n) {
    case 2:
        return sum_columns(2, block, divided, results);
    case 3:
        return sum_columns(3, block, divided, results);
    case 4:
        return sum_columns(4, block, divided, results);
    default:
        return sum_columns(block->n, block, divided, results);
    }
}

SBI_DEFINE const sbi_short_loops SBI_PER_VARIANT(sbi_short_sums) = {sum_short_columns};
