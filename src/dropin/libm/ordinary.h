/* For the drop-in's lane units: the kernels, and whether a call is ordinary (functions.h). */
#ifndef SBI_DROPIN_LIBM_ORDINARY_H
#define SBI_DROPIN_LIBM_ORDINARY_H

#include "kernels/f32/all.h"
#include "kernels/f64/all.h"
#include "src/dropin/libm/faults.h"
#include "src/dropin/libm/loops.h"

SBI_INLINE bool rounds_to_nearest(void)
{
    static const volatile double opaque = 0x1p-60;
    double tiny = opaque;
    return 1 + tiny == 1 - tiny;
}

/* By the bits, since comparing a NaN may raise a flag. Taking off the least size wraps around. */
#define DEFINE_WITHIN(type, T, Bits, sign)                                                         \
    SBI_INLINE bool within_##type(v##type x, T least, T most, T most_negative)                     \
    {                                                                                              \
        const Bits first = sbi_bits_of_##type(least) + 1;                                          \
        const Bits to_signed = (sign)-first;                                                       \
        if (most_negative == most || most_negative == 0)                                           \
            return all(                                                                            \
                lt_signed(add(bit_clear(bits_of(x), most_negative == 0 ? 0 : (sign)), to_signed),  \
                          sbi_bits_of_##type(most) + to_signed));                                  \
        return all(lt_signed(add(bit_clear(bits_of(x), sign), to_signed),                          \
                             choose(lt_signed(bits_of(x), 0),                                      \
                                    splat((Bits)(sbi_bits_of_##type(most_negative) + to_signed)),  \
                                    sbi_bits_of_##type(most) + to_signed)));                       \
    }
DEFINE_WITHIN(f32, float, uint32_t, UINT32_C(1) << 31)
DEFINE_WITHIN(f64, double, uint64_t, UINT64_C(1) << 63)

/* Whether the power is real, and far from both ends of the range. */
SBI_INLINE bool power_is_normal_f64(vf64 x, vf64 y)
{
    vf64 most_log2 = add(absolute(log_exponent(log_position(bits_of(absolute(x))))), 0.51);
    return all(lt(mul(most_log2, absolute(y)), 1000.0)) &&
           (all(gt(x, 0.0)) || all(eq(round_even(y), y)));
}

SBI_INLINE bool power_is_normal_f32(vf32 x, vf32 y)
{
    /* Most calls pass this test, which leaves the floating-point units to the kernel. */
    if (SBI_LIKELY(within_f32(x, 0x1p-12F, 0x1p12F, 0) &&
                   all(lt_signed(bits_of(absolute(y)), sbi_bits_of_f32(10.25F)))))
        return true;
    /* A float's bits are within 0.09 of its logarithm. */
    vf32 rough = absolute(signed_to_f32(sub(bits_of(absolute(x)), UINT32_C(127) << 23)));
    return all(lt(mul(mul_add(rough, 0x1p-23F, 0.1F), absolute(y)), 120.0F)) &&
           (all(gt(x, 0.0F)) || all(eq(round_even(y), y)));
}

#define SIZES(...) __VA_ARGS__
#define IS_ORDINARY(type, kind, sizes, a, b)                                                       \
    SBI_LIKELY(within_##type(a, SIZES sizes) && within_##type(b, SIZES sizes) &&                   \
               rounds_to_nearest() && (SBI_##kind != SBI_POWER || power_is_normal_##type(a, b)))

#endif
