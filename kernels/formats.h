/* Conversions, rounded once. Every type passes through f32 lanes; an f64 on its way to a half type
 * is first rounded to odd, so that the second rounding does no harm. */
#ifndef SBI_KERNELS_FORMATS_H
#define SBI_KERNELS_FORMATS_H

#include "src/base/lanes/lanes.h"

/* Keeps 14 bits, and sets the last if any were lost. That is more than two beyond f16's 11, and few
 * enough for a float to hold them wherever bf16 does not round to zero (from 2^-135 up). */
SBI_INLINE vf32 narrow_for_half(vf64 x)
{
    const uint64_t lost = (UINT64_C(1) << (53 - 14)) - 1;
    vu64 bits = bits_of(x);
    vu64 sticky = add(bit_and(bits, lost), lost);
    return narrow(float_of_bits(bit_clear(bit_or(bits, sticky), lost)));
}

SBI_INLINE vf32 read_f64(const double *p, bool for_half)
{
    return for_half ? narrow_for_half(load(p)) : narrow(load(p));
}

SBI_INLINE vf32 read_f32(const float *p, bool for_half)
{
    (void)for_half;
    return load(p);
}

SBI_INLINE vf32 read_f16(const uint16_t *p, bool for_half)
{
    (void)for_half;
    return load_f16(p);
}

SBI_INLINE vf32 read_bf16(const uint16_t *p, bool for_half)
{
    (void)for_half;
    return load_bf16(p);
}

/* The one NaN of f32 converts to the one NaN of each other type. */
SBI_INLINE void write_f64(double *p, vf32 x)
{
    store(p, widen(one_nan(x)));
}

SBI_INLINE void write_f32(float *p, vf32 x)
{
    store(p, one_nan(x));
}

SBI_INLINE void write_f16(uint16_t *p, vf32 x)
{
    store_f16(p, one_nan(x));
}

SBI_INLINE void write_bf16(uint16_t *p, vf32 x)
{
    store_bf16(p, one_nan(x));
}

#endif
