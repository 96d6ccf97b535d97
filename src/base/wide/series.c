/* Horner's rule in fixed point, where the wide functions spend most of their time. */
#include "src/base/wide/internal.h"

/* a * b, short by less than 4 * 2^-256: the six lowest partial products are left out. */
static inline sbi_fraction fraction_mul(const sbi_fraction *a, const sbi_fraction *b)
{
    uint64_t sum[LIMBS + 1] = {0};
#pragma GCC unroll 4
    for (int i = 0; i < LIMBS; i++) {
        uint64_t carry = 0;
#pragma GCC unroll 4
        for (int j = 0; j <= i; j++) {
            uint128 term = (uint128)a->limb[i] * b->limb[TOP - i + j] + sum[j] + carry;
            sum[j] = (uint64_t)term;
            carry = (uint64_t)(term >> LIMB_BITS);
        }
        sum[i + 1] = carry;
    }
    return (sbi_fraction){{sum[1], sum[2], sum[3], sum[4]}};
}

sbi_wide sbi_wide_series(sbi_wide x, const sbi_fraction *c, int stride, int count)
{
    /* Terms below 2^-232 are not worth their time. */
    if (x.exponent < 0 && 232 / -x.exponent + 1 < count)
        count = 232 / -x.exponent + 1;
    sbi_fraction size = x.fraction;
    fraction_shift_right(&size, -x.exponent);
    int index = (count - 1) * stride;
    sbi_fraction sum = c[index];
    while (index > 0) {
        index -= stride;
        sbi_fraction product = fraction_mul(&size, &sum);
        sum = c[index];
        if (x.negative)
            fraction_sub(&sum, &product, 0);
        else
            fraction_add(&sum, &product);
    }
    return sbi_wide_normalize(sum, 0, 0, false);
}
