/* IEEE 754's minimum and maximum, which are exact: a NaN wins, and -0 is less than +0.
 *
 * Where a and b are equal, the two orders of `lesser` give one each, and their signs are joined. */
#ifndef SBI_KERNELS_F32_MINIMUM_H
#define SBI_KERNELS_F32_MINIMUM_H

#include "kernels/common.h"

SBI_INLINE vf32 minimum_f32(vf32 a, vf32 b)
{
    return choose(either(is_nan(a), is_nan(b)), nan_f32(), bit_or(lesser(a, b), lesser(b, a)));
}

SBI_INLINE vf32 maximum_f32(vf32 a, vf32 b)
{
    return choose(either(is_nan(a), is_nan(b)), nan_f32(), bit_and(greater(a, b), greater(b, a)));
}

SBI_INLINE vf32 minimum_for_half(vf32 a, vf32 b)
{
    return minimum_f32(a, b);
}

SBI_INLINE vf32 maximum_for_half(vf32 a, vf32 b)
{
    return maximum_f32(a, b);
}

#endif
