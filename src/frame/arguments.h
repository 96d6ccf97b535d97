/* Argument checks that every family shares. An array has `axes` sizes, none of them zero. */
#ifndef SBI_FRAME_ARGUMENTS_H
#define SBI_FRAME_ARGUMENTS_H

#include <stdbool.h>

#include "src/base/sizes.h"
#include "src/base/status.h"

/* Whether the count of elements, and the bytes from the first to the last, fit a ptrdiff_t. */
static inline bool sbi_is_addressable(size_t axes, const size_t *sizes, const ptrdiff_t *strides,
                                      size_t element_size)
{
    ptrdiff_t count = 1;
    ptrdiff_t reach = 1;
    for (size_t k = 0; k < axes; k++) {
        ptrdiff_t span = 0;
        if (__builtin_mul_overflow(count, sizes[k], &count) ||
            __builtin_mul_overflow(sizes[k] - 1, sbi_magnitude(strides[k]), &span) ||
            __builtin_add_overflow(reach, span, &reach))
            return false;
    }
    return !__builtin_mul_overflow(reach, element_size, &reach);
}

/* Whether each axis of an addressable array steps past all that the axes with strides no greater
 * reach, so that no two elements share an address. */
static inline bool sbi_axes_nest(size_t axes, const size_t *sizes, const ptrdiff_t *strides)
{
    for (size_t k = 0; k < axes; k++) {
        size_t step = sbi_magnitude(strides[k]);
        size_t reach = 0;
        for (size_t other = 0; other < axes; other++)
            if (other != k && sbi_magnitude(strides[other]) <= step)
                reach += (sizes[other] - 1) * sbi_magnitude(strides[other]);
        if (sizes[k] > 1 && step <= reach)
            return false;
    }
    return true;
}

/* Checks a struct whose first member is struct_size, which must cover the members known here. A
 * larger one, from a later header, must be zero past them. */
SBI_EXTERN sb_status sbi_check_struct(const char *caller, const char *name, const void *given,
                                      size_t known_size);

#endif
