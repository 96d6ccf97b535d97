/* IEEE 754's minimum and maximum, as in kernels/f32/minimum.h. */
#ifndef SBI_KERNELS_F64_MINIMUM_H
#define SBI_KERNELS_F64_MINIMUM_H

#include "kernels/f64/rounding.h"

SBI_INLINE vf64 minimum_f64(vf64 a, vf64 b)
{
    return choose(either(is_nan(a), is_nan(b)), nan_f64(), bit_or(lesser(a, b), lesser(b, a)));
}

SBI_INLINE vf64 maximum_f64(vf64 a, vf64 b)
{
    return choose(either(is_nan(a), is_nan(b)), nan_f64(), bit_and(greater(a, b), greater(b, a)));
}

#endif
