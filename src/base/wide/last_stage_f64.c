/* All but rsqrt round a wide value that is within 2^-208 of the truth; docs/f64.md says why that is
 * enough. */
#include "src/base/wide/last_stage_f64.h"

#include "src/base/formats.h"
#include "src/base/wide/wide.h"

#include <math.h>
#include <stdbool.h>

__extension__ typedef unsigned __int128 uint128;

void sbi_settle_f64(size_t n, const uint64_t *marks, double *values, sbi_last_stage_f64 *last_stage)
{
    for (size_t i = 0; i < n; i++) {
        if (marks[i] != 0)
            values[i] = last_stage(values[i]);
    }
}

static uint64_t significand_of(uint64_t bits)
{
    return bits << 12 >> 12 | UINT64_C(1) << 52;
}

/* Whether 1 / sqrt(x) exceeds the midpoint m after the double y, that is, whether x m^2 < 1. Scaled
 * to integers, 1 is a multiple of 2^128 and x m^2 is within 2^120 of it, so the product's bit 127
 * tells. They are never equal: m has an odd factor. */
static bool rsqrt_is_above(uint64_t x, uint64_t y)
{
    uint64_t midpoint = 2 * significand_of(y) + 1;
    return (uint128)midpoint * midpoint * significand_of(x) >> 127;
}

/* x is normal. */
double sbi_last_rsqrt_f64(double x)
{
    uint64_t y = sbi_bits_of_f64(1 / sqrt(x)) - 2;
    while (rsqrt_is_above(sbi_bits_of_f64(x), y))
        y++;
    return sbi_f64_of_bits(y);
}

double sbi_last_exp_f64(double x)
{
    return sbi_wide_to_double(sbi_wide_exp(sbi_wide_of(x)));
}

double sbi_last_expm1_f64(double x)
{
    return sbi_wide_to_double(sbi_wide_expm1(sbi_wide_of(x)));
}

double sbi_last_log_f64(double x)
{
    return sbi_wide_to_double(sbi_wide_log(sbi_wide_of(x)));
}

double sbi_last_log1p_f64(double x)
{
    return sbi_wide_to_double(sbi_wide_log1p(sbi_wide_of(x)));
}

double sbi_last_sigmoid_f64(double x)
{
    sbi_wide one = sbi_wide_of(1);
    return sbi_wide_to_double(sbi_wide_div(one, sbi_wide_add(one, sbi_wide_exp(sbi_wide_of(-x)))));
}

double sbi_last_tanh_f64(double x)
{
    sbi_wide e = sbi_wide_expm1(sbi_wide_of(2 * x));
    return sbi_wide_to_double(sbi_wide_div(e, sbi_wide_add(e, sbi_wide_of(2))));
}
