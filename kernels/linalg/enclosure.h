/* The exact product of f32, f16 or bf16 matrices, from their product in f64.
 *
 * There each term is exact, and nothing overflows or underflows. If no term passes through more
 * than d additions, the sum t errs by at most d u S, to first order, where S is the sum of the
 * terms' sizes. The norms of the row and the column bound S, by Cauchy and Schwarz.
 *
 * The **grain** of some numbers is the least of their lowest set bits. Every partial sum is a
 * multiple of the product of two grains; so if S is within 2^53 of that, t is exact. This decides
 * the ties and zeros that integers and half types are full of. */
#ifndef SBI_KERNELS_LINALG_ENCLOSURE_H
#define SBI_KERNELS_LINALG_ENCLOSURE_H

#include "kernels/two_sum.h"

/* Takes x into a sum of squares, and into a grain, which may come out too small. */
SBI_INLINE void measure(vf64 x, vf64 *squares, vf64 *grain)
{
    vu64 bits = bits_of(absolute(x));
    vf64 lowest = sub(absolute(x), float_of_bits(bit_and(bits, sub(bits, 1))));
    *grain = lesser(choose(eq(x, 0.0), *grain, lowest), *grain);
    *squares = mul_add(x, x, *squares);
}

/* `per_size` is d u, with room for the roundings of `size`, which bounds S. */
SBI_INLINE vf64 sum_error(vf64 size, vf64 grains, double per_size)
{
    return drop(le(size, mul(grains, 0x1p51)), mul(size, per_size));
}

/* Two doubles around alpha t + c, for a finite alpha. They are equal if that is exact, an infinity
 * or a NaN. */
SBI_INLINE vf64 enclose_scaled(vf64 t, vf64 t_error, double alpha, vf64 c, vf64 *high)
{
    vf64 product = mul(t, alpha);
    vf64 lost;
    vf64 y = add(two_sum(product, c, &lost), 0.0);
    vf64 rounding = add(absolute(mul_sub(t, alpha, product)), absolute(lost));
    vf64 error = mul_add(t_error, fabs(alpha), rounding);
    m64 inexact = both(gt(error, 0.0), le(absolute(y), DBL_MAX));
    error = keep(inexact, mul_add(absolute(y), 0x1p-52, mul(error, 1 + 0x1p-20)));
    *high = add(y, error);
    return sub(y, error);
}

#endif
