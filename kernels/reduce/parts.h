/* A finite double as m * 2^exponent, with integers m and exponent in two's complement. */
#ifndef SBI_KERNELS_REDUCE_PARTS_H
#define SBI_KERNELS_REDUCE_PARTS_H

#include "src/base/lanes/lanes.h"

/* Returns m, of at most 53 bits and a sign. */
SBI_INLINE vu64 take_apart(vf64 x, vu64 *exponent)
{
    const int fraction_bits = DBL_MANT_DIG - 1;
    vu64 magnitude = bits_of(absolute(x));
    vu64 field = shift_right(magnitude, fraction_bits);
    vu64 binades_above_subnormals = drop(eq(field, 0), sub(field, 1));
    vu64 m = sub(magnitude, shift_left(binades_above_subnormals, fraction_bits));
    *exponent = sub(binades_above_subnormals, DBL_MANT_DIG - DBL_MIN_EXP);
    return choose(lt_signed(bits_of(x), 0), sub(splat(UINT64_C(0)), m), m);
}

#endif
