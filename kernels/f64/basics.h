/* Small pieces that all f64 kernels use. */
#ifndef SBI_KERNELS_F64_BASICS_H
#define SBI_KERNELS_F64_BASICS_H

#include "src/base/lanes/lanes.h"

static const uint64_t F64_ONE_BITS = UINT64_C(1023) << 52;
static const double F64_INFINITY = (double)INFINITY;

SBI_INLINE vf64 nan_f64(void)
{
    return float_of_bits(SBI_NAN_F64);
}

/* A NaN passes through. */
SBI_INLINE vf64 clamp_f64(vf64 x, double low, double high)
{
    return greater(low, lesser(high, x));
}

/* c[0] + c[1] x + ..., by Horner's rule in x^2 over pairs of terms, which halves the chain. */
SBI_INLINE vf64 polynomial_by_pairs(vf64 x, const double *c, size_t count)
{
    vf64 x2 = mul(x, x);
    size_t i = (count - 1) & ~(size_t)1;
    vf64 y = count % 2 == 0 ? mul_add(x, c[count - 1], c[i]) : splat(c[i]);
#pragma GCC unroll 8
    for (; i > 0; i -= 2)
        y = mul_add(y, x2, mul_add(x, c[i - 1], c[i - 2]));
    return y;
}

#endif
