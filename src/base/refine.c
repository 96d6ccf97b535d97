#include "src/base/refine.h"

#include <errno.h>
#include <math.h>

#include "src/base/formats.h"

static double evaluate(const sbi_precise *precise, const float *a, const float *b, size_t i)
{
    int saved_errno = errno;
    double y = precise->of_one != NULL ? precise->of_one(a[i]) : precise->of_two(a[i], b[i]);
    errno = saved_errno;
    return y;
}

void sbi_refine(const sbi_precise *precise, sb_type type, size_t n, const float *a, const float *b,
                const void *other, void *y)
{
    if (type == SB_F32) {
        const float *other_floats = other;
        float *floats = y;
        for (size_t i = 0; i < n; i++)
            if (sbi_bits_of_f32(floats[i]) != sbi_bits_of_f32(other_floats[i]))
                floats[i] = (float)evaluate(precise, a, b, i);
        return;
    }
    uint16_t (*round_to_half)(double) = type == SB_F16 ? sbi_round_to_f16 : sbi_round_to_bf16;
    const uint16_t *other_halves = other;
    uint16_t *halves = y;
    for (size_t i = 0; i < n; i++)
        if (halves[i] != other_halves[i])
            halves[i] = round_to_half(evaluate(precise, a, b, i));
}

double sbi_nearest_boundary(double y)
{
    const uint64_t step = UINT64_C(1) << (53 - 25);
    return sbi_f64_of_bits((sbi_bits_of_f64(y) + step / 2) & ~(step - 1));
}

bool sbi_settles_within(double y, double error)
{
    /* A zero with no error is exact, or has underflowed far below the three types. */
    return !isfinite(y) || (y == 0 && error == 0) || fabs(y - sbi_nearest_boundary(y)) > error;
}

bool sbi_settles(double y, double ulps)
{
    return sbi_settles_within(y, fabs(y) * 0x1p-52 * ulps);
}
