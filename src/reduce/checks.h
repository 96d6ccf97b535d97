/* Argument checks that sb_reduce() and the accumulator share. None does floating-point work. */
#ifndef SBI_REDUCE_CHECKS_H
#define SBI_REDUCE_CHECKS_H

#include "src/core/formats.h"
#include "src/reduce/lines.h"

static inline bool sbi_is_type(sb_type type)
{
    return (unsigned)type <= SB_F64;
}

static inline bool sbi_is_finite(const double *x)
{
    uint64_t bits;
    memcpy(&bits, x, sizeof bits);
    return (~bits & UINT64_C(0x7ff) << 52) != 0;
}

/* Whether the count of elements, and the bytes from the first to the last, fit a ptrdiff_t. No size
 * may be zero. */
static inline bool sbi_is_addressable(size_t axes, const size_t *sizes, const ptrdiff_t *strides,
                                      ptrdiff_t element_size)
{
    ptrdiff_t count = 1;
    ptrdiff_t reach = 1;
    for (size_t k = 0; k < axes; k++) {
        ptrdiff_t span;
        if (__builtin_mul_overflow(count, sizes[k], &count) ||
            __builtin_mul_overflow(sizes[k] - 1, sbi_magnitude(strides[k]), &span) ||
            __builtin_add_overflow(reach, span, &reach))
            return false;
    }
    return !__builtin_mul_overflow(reach, element_size, &reach);
}

#endif
