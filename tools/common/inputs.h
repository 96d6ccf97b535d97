/* Seeded inputs of any type, the same on every machine. Saved fingerprints depend on them. */
#ifndef SAMEBITS_COMMON_INPUTS_H
#define SAMEBITS_COMMON_INPUTS_H

#include "element.h"
#include "rng.h"

/* Uniform in [low, high], for -32 <= low < high <= 32. */
static inline uint64_t input_uniform(rng *r, sb_type type, int low, int high)
{
    const int64_t one = INT64_C(1) << 56;
    int64_t fixed = low * one + (int64_t)rng_below(r, (uint64_t)((high - low) * one));
    return element_round(type, fixed < 0, (uint64_t)(fixed < 0 ? -fixed : fixed), -56);
}

/* Either sign, with an exponent uniform in [-spread, spread]. */
static inline uint64_t input_scaled(rng *r, sb_type type, int spread)
{
    uint64_t bits = rng_next(r);
    int exponent = (int)rng_below(r, 2 * (uint64_t)spread + 1) - spread;
    return element_round(type, (bits & 1) != 0, (bits >> 2) | UINT64_C(1) << 62, exponent - 62);
}

/* Any bit pattern. */
static inline uint64_t input_pattern(rng *r, sb_type type)
{
    uint64_t sign = element_format_of(type).sign;
    return rng_next(r) & (sign | (sign - 1));
}

/* A subnormal of any size, or rarely a zero. */
static inline uint64_t input_subnormal(rng *r, sb_type type)
{
    element_format format = element_format_of(type);
    uint64_t bits = rng_next(r);
    uint64_t width = 1 + rng_below(r, (uint64_t)format.fraction_bits);
    return bits & (format.sign | ((UINT64_C(1) << width) - 1));
}

enum { INPUT_SPECIALS = 32 };

/* Zeros, infinities, NaNs, the ends of the ranges and small exact numbers. The index wraps. */
static inline uint64_t input_special(sb_type type, uint64_t index)
{
    element_format format = element_format_of(type);
    uint64_t least_normal = UINT64_C(1) << format.fraction_bits;
    uint64_t one = (uint64_t)format.bias << format.fraction_bits;
    const uint64_t magnitudes[INPUT_SPECIALS / 2] = {
        0,
        format.infinity,
        format.nan,
        format.infinity + 1, /* signalling */
        format.sign - 1,     /* quiet, with a full payload */
        format.infinity - 1,
        1,
        least_normal - 1,
        least_normal,
        one,
        one - 1,
        one + 1,
        one - least_normal,
        one + least_normal,
        element_round(type, false, 3, 0),
        element_round(type, false, 1000, 0),
    };
    return magnitudes[index % INPUT_SPECIALS / 2] | (index % 2 == 0 ? 0 : format.sign);
}

typedef enum input_kind {
    INPUT_UNIT,     /* uniform in [-1, 1] */
    INPUT_ORDINARY, /* uniform in [-10, 10] */
    INPUT_WIDE,     /* finite, with exponents over half the type's range */
    INPUT_FINITE,   /* wide values, subnormals, zeros, and patterns up to the largest */
    INPUT_ANY       /* all of these, infinities and NaNs */
} input_kind;

static inline uint64_t input_any(rng *r, sb_type type)
{
    switch (rng_below(r, 8)) {
    case 0:
        return input_special(type, rng_next(r));
    case 1:
        return input_subnormal(r, type);
    case 2:
    case 3:
        return input_pattern(r, type);
    case 4:
        return input_uniform(r, type, -10, 10);
    default:
        return input_scaled(r, type, 12);
    }
}

static inline uint64_t input_of_kind(rng *r, sb_type type, input_kind kind)
{
    element_format format = element_format_of(type);
    switch (kind) {
    case INPUT_UNIT:
        return input_uniform(r, type, -1, 1);
    case INPUT_ORDINARY:
        return input_uniform(r, type, -10, 10);
    case INPUT_WIDE:
        return input_scaled(r, type, format.bias / 2);
    default:
        break;
    }
    uint64_t bits = input_any(r, type);
    while (kind == INPUT_FINITE && (bits & format.infinity) == format.infinity) {
        bits = input_any(r, type);
    }
    return bits;
}

static inline void input_fill(rng *r, sb_type type, input_kind kind, size_t n, void *array)
{
    size_t size = sb_type_size(type);
    for (size_t i = 0; i < n; i++) {
        element_store(size, array, i, input_of_kind(r, type, kind));
    }
}

#endif
