/* The bits of floats of 2, 4 or 8 bytes. Two bytes are a float16. */
#ifndef SBI_PYTHON_BITS_H
#define SBI_PYTHON_BITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline uint64_t bits_at(size_t size, const char *p)
{
    return size == 8   ? *(const uint64_t *)p
           : size == 4 ? *(const uint32_t *)p
                       : *(const uint16_t *)p;
}

static inline void set_bits(size_t size, char *p, uint64_t bits)
{
    if (size == 8)
        *(uint64_t *)p = bits;
    else if (size == 4)
        *(uint32_t *)p = (uint32_t)bits;
    else
        *(uint16_t *)p = (uint16_t)bits;
}

static inline uint64_t sign_bit(size_t size)
{
    return UINT64_C(1) << (8 * size - 1);
}

static inline uint64_t infinity_bits(size_t size)
{
    return size == 8 ? UINT64_C(0x7ff) << 52 : size == 4 ? UINT64_C(0xff) << 23 : 0x7c00;
}

/* For dense floats or doubles. By the exponent's carry, so that the compiler can vectorise it. */
static inline bool sbi_all_finite(size_t size, size_t n, const void *x)
{
    uint32_t carries = 0;
    for (size_t i = 0; size == 4 && i < n; i++)
        carries |= (((const uint32_t *)x)[i] & 0x7f800000) + 0x800000;
    for (size_t i = 0; size == 8 && i < n; i++)
        carries |= ((uint32_t)(((const uint64_t *)x)[i] >> 32) & 0x7ff00000) + 0x100000;
    return carries >> 31 == 0;
}

#endif
