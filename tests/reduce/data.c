#include "model.h"

static uint64_t power_of_two(sb_type type, bool negative, int exponent)
{
    return element_round(type, negative, 1, exponent);
}

static void shuffle(rng *r, size_t size, size_t n, void *array)
{
    for (size_t i = n; i > 1; i--) {
        size_t j = rng_below(r, i);
        uint64_t last = element_load(size, array, i - 1);
        element_store(size, array, i - 1, element_load(size, array, j));
        element_store(size, array, j, last);
    }
}

/* A number, half the last place of some format, and a hair or nothing; then pairs that cancel, of
 * such a size that error bounds only just decide the rounding, or only just fail to. */
static void fill_cancelling(rng *r, sb_type type, bool near_tie, size_t n, void *array)
{
    size_t size = sb_type_size(type);
    sb_type rounded = rng_below(r, 2) == 0 ? type : (sb_type)rng_below(r, TYPE_COUNT);
    int precision = element_format_of(rounded).fraction_bits + 1;
    uint64_t draw = rng_next(r);
    const uint64_t tie[] = {
        element_round(type, false, 128 + draw % 128, -7),
        power_of_two(type, (draw & 256) != 0, -precision),
        draw & 512 ? 0 : power_of_two(type, (draw & 1024) != 0, -precision - 1 - (int)(draw >> 58)),
    };
    int spread = (int)rng_below(r, (uint64_t)(type == SB_F16 ? 14 : 70));
    size_t i = 0;
    for (; near_tie && i < n && i < 3; i++)
        element_store(size, array, i, tie[i]);
    for (; i + 2 <= n; i += 2) {
        uint64_t bits = input_scaled(r, type, spread);
        element_store(size, array, i, bits);
        element_store(size, array, i + 1, bits ^ element_format_of(type).sign);
    }
    if (i < n)
        element_store(size, array, i, 0);
    shuffle(r, size, n, array);
}

static uint64_t draw_element(rng *r, sb_type type, int kind, uint64_t common)
{
    element_format format = element_format_of(type);
    uint64_t bits = rng_next(r);
    uint64_t fraction = bits & ((UINT64_C(1) << format.fraction_bits) - 1);
    switch (kind) {
    case DATA_COARSE:
        return element_round(type, bits >> 61 == 0, fraction * 2 + 1, -format.fraction_bits);
    case DATA_OFFSET:
        return common ^ fraction >> common % (uint64_t)format.fraction_bits;
    case DATA_CONSTANT:
        return common;
    case DATA_ZEROS:
        return common % 2 == 0 ? format.sign : bits & format.sign;
    case DATA_TINY:
        return input_subnormal(r, type);
    case DATA_HUGE:
        return (bits & format.sign) | (format.infinity - 1 - fraction * 2);
    default:
        return input_uniform(r, type, -10, 10);
    }
}

void fill_data(rng *r, sb_type type, int kind, size_t n, void *array)
{
    if (kind <= INPUT_ANY) {
        input_fill(r, type, (input_kind)kind, n, array);
    } else if (kind == DATA_NEAR_TIE || kind == DATA_CANCELLING) {
        fill_cancelling(r, type, kind == DATA_NEAR_TIE, n, array);
    } else {
        uint64_t common = input_scaled(r, type, element_format_of(type).bias - 1);
        for (size_t i = 0; i < n; i++)
            element_store(sb_type_size(type), array, i, draw_element(r, type, kind, common));
        if (kind == DATA_ONE_SPECIAL && n > 0) {
            uint64_t special = input_special(type, rng_below(r, 12));
            element_store(sb_type_size(type), array, rng_below(r, n), special);
        }
    }
}
