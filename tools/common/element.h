/* Elements of any type as bit patterns in a uint64_t. Only integer arithmetic, so nothing here
 * depends on the compiler, libm, the floating-point mode or the library's own conversions. */
#ifndef SAMEBITS_COMMON_ELEMENT_H
#define SAMEBITS_COMMON_ELEMENT_H

#include <samebits/core.h>

#include <stdbool.h>
#include <string.h>

/* Element i of an array whose elements have 1, 2, 4 or 8 bytes. */
static inline uint64_t element_load(size_t size, const void *array, size_t i)
{
    const unsigned char *at = (const unsigned char *)array + i * size;
    uint16_t bits16;
    uint32_t bits32;
    uint64_t bits64;
    switch (size) {
    case 1:
        return *at;
    case 2:
        memcpy(&bits16, at, 2);
        return bits16;
    case 4:
        memcpy(&bits32, at, 4);
        return bits32;
    default:
        memcpy(&bits64, at, 8);
        return bits64;
    }
}

static inline void element_store(size_t size, void *array, size_t i, uint64_t bits)
{
    unsigned char *at = (unsigned char *)array + i * size;
    uint16_t bits16 = (uint16_t)bits;
    uint32_t bits32 = (uint32_t)bits;
    switch (size) {
    case 1:
        *at = (unsigned char)bits;
        break;
    case 2:
        memcpy(at, &bits16, 2);
        break;
    case 4:
        memcpy(at, &bits32, 4);
        break;
    default:
        memcpy(at, &bits, 8);
    }
}

typedef struct element_format {
    int fraction_bits;
    int bias;
    uint64_t sign;     /* the sign bit */
    uint64_t infinity; /* also the mask of the exponent field */
    uint64_t nan;      /* the library's one NaN */
} element_format;

static inline element_format element_format_of(sb_type type)
{
    static const element_format formats[] = {
        {10, 15, 0x8000, 0x7c00, 0x7e00},
        {7, 127, 0x8000, 0x7f80, 0x7fc0},
        {23, 127, 0x80000000, 0x7f800000, 0x7fc00000},
        {52, 1023, 0x8000000000000000, 0x7ff0000000000000, 0x7ff8000000000000},
    };
    return formats[type];
}

static inline bool element_is_nan(sb_type type, uint64_t bits)
{
    element_format format = element_format_of(type);
    return (bits & ~format.sign) > format.infinity;
}

/* magnitude * 2^exponent, rounded once to nearest even. The magnitude is below 2^63. */
static inline uint64_t element_round(sb_type type, bool negative, uint64_t magnitude, int exponent)
{
    element_format format = element_format_of(type);
    uint64_t sign = negative ? format.sign : 0;
    if (magnitude == 0) {
        return sign;
    }
    int leading = exponent + 63 - __builtin_clzll(magnitude);
    if (leading > format.bias) {
        return sign | format.infinity;
    }
    if (leading < 1 - format.bias) {
        leading = 1 - format.bias;
    }
    int dropped = leading - format.fraction_bits - exponent;
    uint64_t significand = 0;
    if (dropped <= 0) {
        significand = magnitude << (-dropped & 63); /* it is at most 52, which analysers miss */
    } else if (dropped < 64) {
        uint64_t odd = (magnitude >> dropped) & 1;
        significand = (magnitude + (UINT64_C(1) << (dropped - 1)) - 1 + odd) >> dropped;
    }
    /* The significand's leading one, and any carry out of it, add to the exponent field. */
    return sign | (((uint64_t)(leading + format.bias - 1) << format.fraction_bits) + significand);
}

/* The nearest value of another type. A NaN keeps only its sign. */
static inline uint64_t element_convert(sb_type from, uint64_t bits, sb_type to)
{
    element_format source = element_format_of(from);
    element_format target = element_format_of(to);
    bool negative = (bits & source.sign) != 0;
    if ((bits & source.infinity) == source.infinity) {
        return (negative ? target.sign : 0) |
               (element_is_nan(from, bits) ? target.nan : target.infinity);
    }
    uint64_t hidden = UINT64_C(1) << source.fraction_bits;
    int field = (int)((bits & source.infinity) >> source.fraction_bits);
    uint64_t magnitude = (bits & (hidden - 1)) | (field == 0 ? 0 : hidden);
    int exponent = (field == 0 ? 1 : field) - source.bias - source.fraction_bits;
    return element_round(to, negative, magnitude, exponent);
}

static inline uint64_t element_from_double(sb_type type, double value)
{
    return element_convert(SB_F64, element_load(sizeof value, &value, 0), type);
}

static inline double element_to_double(sb_type type, uint64_t bits)
{
    double value;
    element_store(sizeof value, &value, 0, element_convert(type, bits, SB_F64));
    return value;
}

#endif
