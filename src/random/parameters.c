/* A distribution's parameters, as values of the output's type. */
#include "src/random/parameters.h"

#include <math.h>

#include "src/base/formats.h"

double sbi_rounded_to(sb_type type, double x)
{
    switch (type) {
    case SB_F16:
        return sbi_widen_f16(sbi_round_to_f16(x));
    case SB_BF16:
        return sbi_widen_bf16(sbi_round_to_bf16(x));
    case SB_F32:
        return (float)x;
    default:
        return x;
    }
}

double sbi_largest_of(sb_type type)
{
    static const double largest[] = {
        [SB_F16] = 0x1.ffcp15, [SB_BF16] = 0x1.fep127, [SB_F32] = FLT_MAX, [SB_F64] = DBL_MAX};
    return largest[type];
}

/* The next value of the type below x. libm's nextafter would set errno near zero. */
static double preceding(sb_type type, double x)
{
    int step = x > 0 ? -1 : 1; /* in the bits */
    double from = x == 0 ? -0.0 : x;
    switch (type) {
    case SB_F16:
        return sbi_widen_f16((uint16_t)(sbi_round_to_f16(from) + step));
    case SB_BF16:
        return sbi_widen_bf16((uint16_t)(sbi_round_to_bf16(from) + step));
    case SB_F32:
        return sbi_f32_of_bits(sbi_bits_of_f32((float)from) + (uint32_t)step);
    default:
        return sbi_f64_of_bits(sbi_bits_of_f64(from) + (uint64_t)step);
    }
}

/* Where the width overflows, both bounds are large, so halving them is exact. */
sbi_scaling sbi_uniform_scaling(sb_type type, double low, double high)
{
    sb_type working = sbi_working_type(type);
    double stretch = isinf(sbi_rounded_to(working, high - low)) ? 2 : 1;
    double width = sbi_rounded_to(working, high / stretch - low / stretch);
    return (sbi_scaling){width, low / stretch, stretch, preceding(type, high)};
}
