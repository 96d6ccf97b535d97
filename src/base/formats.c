#include "src/base/formats.h"

float sbi_widen_f16(uint16_t half)
{
    uint32_t sign = (uint32_t)(half & 0x8000U) << 16;
    uint32_t magnitude = half & 0x7fffU;
    if (magnitude >= 0x7c00)
        return sbi_f32_of_bits(sign | 0x7f800000U | magnitude << 13);
    if (magnitude < 0x0400) /* subnormal: the product is exact and normal */
        return sbi_f32_of_bits(sign | sbi_bits_of_f32((float)magnitude * 0x1p-24F));
    return sbi_f32_of_bits(sign | ((magnitude << 13) + ((127U - 15U) << 23)));
}

/* x in a 16-bit format with this many fraction bits; the rest, after the sign, is the exponent. */
static uint16_t round_to_half(double x, int fraction_bits)
{
    uint64_t infinity = 0x7fffU >> fraction_bits << fraction_bits;
    int bias = (int)(infinity >> fraction_bits) / 2;
    uint64_t bits = sbi_bits_of_f64(x);
    uint64_t sign = bits >> 63 << 15;
    if (bits << 1 > UINT64_C(0x7ff) << 53)
        return (uint16_t)(infinity | 1U << (fraction_bits - 1));

    /* How many binades x lies above the least normal one; below it, fewer bits are kept. */
    int binade = (int)(bits >> 52 & 0x7ff) - 1023 + bias - 1;
    int dropped = 52 - fraction_bits + (binade < 0 ? -binade : 0);
    if (dropped > 53)
        return (uint16_t)sign;
    uint64_t significand = (bits & ((UINT64_C(1) << 52) - 1)) | UINT64_C(1) << 52;
    uint64_t odd = significand >> dropped & 1;
    uint64_t kept = (significand + (UINT64_C(1) << (dropped - 1)) - 1 + odd) >> dropped;

    /* The leading bit, and any carry out of the rounding, add themselves to the exponent. */
    uint64_t magnitude = kept + (binade < 0 ? 0 : (uint64_t)binade << fraction_bits);
    return (uint16_t)(sign | (magnitude < infinity ? magnitude : infinity));
}

uint16_t sbi_round_to_f16(double x)
{
    return round_to_half(x, 10);
}

uint16_t sbi_round_to_bf16(double x)
{
    return round_to_half(x, 7);
}
