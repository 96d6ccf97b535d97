/* What the drafts share.
 *
 * NAME_draft(x, &decided) is a quicker and rougher stage before NAME_f32, for long arrays. It finds
 * some 32 bits, which decide about 99 lanes in 100. The others are open and hold anything, as do
 * lanes outside the draft's range. A draft has no branch and calls nothing, so no lane affects
 * another: src/elementwise/drafts.h collects the open lanes of an array for NAME_f32.
 *
 * Most drafts work in f32 lanes alone, where a register holds twice as many numbers as in f64
 * lanes. They keep the leading terms in a pair of floats, `high` and `low`, and round only small
 * terms.
 *
 * Each comment estimates the error, with u = 2^-24. The bound in the code is not derived but tried,
 * on all inputs, by `./dev verify`. The arrays come from tools/coefficients/f32.py. */
#ifndef SBI_KERNELS_F32_DRAFTS_PAIRS_H
#define SBI_KERNELS_F32_DRAFTS_PAIRS_H

#include "kernels/common.h"

/* Whether least <= x <= most, for positive limits. By the bits, which takes one comparison. */
SBI_INLINE m32 is_between(vf32 x, float least, float most)
{
    const uint32_t to_signed = UINT32_C(0x80000000) - sbi_bits_of_f32(least);
    return lt_signed(add(bits_of(x), to_signed), sbi_bits_of_f32(most) + 1 + to_signed);
}

/* Returns RN(a + b) and stores what it lacks. Exact if a is a multiple of b's ULP. */
SBI_INLINE vf32 sum_as_pair(vf32 a, vf32 b, vf32 *rest)
{
    vf32 sum = add(a, b);
    *rest = add(sub(a, sum), b);
    return sum;
}

/* Returns RN(ab + c) and stores what it lacks, rounded. c minus the result must be a float. */
SBI_INLINE vf32 mul_add_as_pair(vf32 a, vf32 b, vf32 c, vf32 *rest)
{
    vf32 sum = mul_add(a, b, c);
    *rest = mul_add(a, b, sub(c, sum));
    return sum;
}

/* Ziv's test, for a value within `error` of high + low. It leaves a NaN open. */
SBI_INLINE vf32 round_pair(vf32 high, vf32 low, vf32 error, m32 *decided)
{
    vf32 y = add(high, add(low, error));
    *decided = eq(y, add(high, sub(low, error)));
    return y;
}

#endif
