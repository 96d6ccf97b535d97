/* Underflow is raised only for a result that was rounded. */
#include "kernels/power.h"
#include "src/base/formats.h"
#include "src/dropin/libm/faults.h"

static double size_of(sb_type type, uint64_t bits)
{
    if (type == SB_F16)
        return fabsf(sbi_widen_f16((uint16_t)bits));
    return fabs(type == SB_F64 ? sbi_f64_of_bits(bits) : sbi_f32_of_bits((uint32_t)bits));
}

static sbi_wide square(double x)
{
    return sbi_wide_mul(sbi_wide_of(x), sbi_wide_of(x));
}

bool sbi_libm_is_exact(sbi_libm_kind kind, sb_type type, uint64_t a, uint64_t b, uint64_t y)
{
    double first = size_of(type, a);
    double second = size_of(type, b);
    if (kind == SBI_POWER_OF_2)
        return first == floor(first);
    if (kind == SBI_LENGTH) {
        sbi_wide sum = sbi_wide_add(square(first), square(second));
        return sbi_wide_is_zero(sbi_wide_sub(sum, square(size_of(type, y))));
    }
    sbi_wide power; /* which is below 1 */
    return rational_power(first, first < 1 ? second : -second, &power) &&
           sbi_wide_is_zero(sbi_wide_sub(power, sbi_wide_of(size_of(type, y))));
}
