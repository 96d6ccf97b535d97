/* Elements as text, for reports. */
#ifndef SAMEBITS_COMMON_SHOW_H
#define SAMEBITS_COMMON_SHOW_H

#include "element.h"

#include <inttypes.h>
#include <stdio.h>

/* Returned by value, so that `show_bits(4, bits).text` can stand in an argument list. */
typedef struct shown {
    char text[64];
} shown;

/* "0x3f0454e3", padded to an element of `size` bytes. */
static inline shown show_bits(size_t size, uint64_t bits)
{
    shown result;
    (void)snprintf(result.text, sizeof result.text, "0x%0*" PRIx64, (int)(size % 16) * 2, bits);
    return result;
}

/* "0.516920269": enough digits to read back as the same element. */
static inline shown show_decimal(sb_type type, uint64_t bits)
{
    static const int digits[] = {5, 4, 9, 17};
    shown result;
    (void)snprintf(result.text, sizeof result.text, "%.*g", digits[type],
                   element_to_double(type, bits));
    return result;
}

/* "0x3f0454e3 (0.516920269)" */
static inline shown show_element(sb_type type, uint64_t bits)
{
    shown result;
    (void)snprintf(result.text, sizeof result.text, "%.18s (%.32s)",
                   show_bits(sb_type_size(type), bits).text, show_decimal(type, bits).text);
    return result;
}

#endif
