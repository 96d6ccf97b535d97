/* Single values of the four element types: their bits, and conversion by integer code, which no
 * floating-point mode affects. */
#ifndef SBI_BASE_FORMATS_H
#define SBI_BASE_FORMATS_H

#include <stdint.h>
#include <string.h>

#include "src/base/compiler.h"

/* How each type is stored, and its sb_type, for macros that paste its name. */
typedef uint16_t element_f16, element_bf16;
typedef float element_f32;
typedef double element_f64;
#define SBI_TYPE_f16 SB_F16
#define SBI_TYPE_bf16 SB_BF16
#define SBI_TYPE_f32 SB_F32
#define SBI_TYPE_f64 SB_F64

/* The one NaN of each type. */
#define SBI_NAN_F16 UINT16_C(0x7e00)
#define SBI_NAN_BF16 UINT16_C(0x7fc0)
#define SBI_NAN_F32 UINT32_C(0x7fc00000)
#define SBI_NAN_F64 UINT64_C(0x7ff8000000000000)

static inline uint32_t sbi_bits_of_f32(float x)
{
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

static inline uint64_t sbi_bits_of_f64(double x)
{
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

static inline float sbi_f32_of_bits(uint32_t bits)
{
    float x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

static inline double sbi_f64_of_bits(uint64_t bits)
{
    double x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

/* Exact. A NaN stays some NaN. */
SBI_EXTERN float sbi_widen_f16(uint16_t half);

static inline float sbi_widen_bf16(uint16_t half)
{
    return sbi_f32_of_bits((uint32_t)half << 16);
}

/* Outside the guard, a cast could flush a subnormal, or trap on one or on a NaN. */
static inline double sbi_widen_f32(float x)
{
    uint64_t sign = (uint64_t)(sbi_bits_of_f32(x) >> 31) << 63;
    uint64_t magnitude = sbi_bits_of_f32(x) & INT32_MAX;
    if (magnitude < 0x00800000)
        return sbi_f64_of_bits(sign | sbi_bits_of_f64((int32_t)magnitude * 0x1p-149));
    uint64_t rebias = magnitude < 0x7f800000 ? 1023 - 127 : 2047 - 255;
    return sbi_f64_of_bits(sign | ((magnitude << 29) + (rebias << 52)));
}

/* Rounded once to nearest even. Any NaN gives the one NaN. */
SBI_EXTERN uint16_t sbi_round_to_f16(double x);
SBI_EXTERN uint16_t sbi_round_to_bf16(double x);

#endif
