#include "src/base/refine.h"

#include <errno.h>
#include <math.h>

#include "src/base/formats.h"

static double argument(sb_type type, const void *x, size_t i)
{
    return type == SB_F64 ? ((const double *)x)[i] : ((const float *)x)[i];
}

/* Inlined with a constant size, so that the search for open lanes is a plain loop. */
SBI_INLINE void refine(sbi_refiner refiner, sb_type type, size_t size, size_t n, const void *a,
                       const void *b, const char *other, void *y)
{
    for (size_t i = 0; i < n; i++) {
        if (memcmp((char *)y + i * size, other + i * size, size) == 0)
            continue;
        double x = argument(type, a, i);
        double z = refiner.of_one ? refiner.of_one(x) : refiner.of_two(x, argument(type, b, i));
        if (size == sizeof(double))
            ((double *)y)[i] = z;
        else if (size == sizeof(float))
            ((float *)y)[i] = (float)z;
        else
            ((uint16_t *)y)[i] = type == SB_F16 ? sbi_round_to_f16(z) : sbi_round_to_bf16(z);
    }
}

void sbi_refine(sbi_refiner refiner, sb_type type, size_t n, const void *a, const void *b,
                const void *other, void *y)
{
    int saved_errno = errno;
    if (type == SB_F64)
        refine(refiner, type, sizeof(double), n, a, b, other, y);
    else if (type == SB_F32)
        refine(refiner, type, sizeof(float), n, a, b, other, y);
    else
        refine(refiner, type, sizeof(uint16_t), n, a, b, other, y);
    errno = saved_errno;
}

double sbi_nearest_boundary(double y)
{
    const uint64_t step = UINT64_C(1) << (53 - 25);
    return sbi_f64_of_bits((sbi_bits_of_f64(y) + step / 2) & ~(step - 1));
}

bool sbi_decides_within(double y, double error)
{
    /* A zero with no error is exact, or has underflowed far below the three types. */
    return !isfinite(y) || (y == 0 && error == 0) || fabs(y - sbi_nearest_boundary(y)) > error;
}

bool sbi_decides(double y, double ulps)
{
    return sbi_decides_within(y, fabs(y) * 0x1p-52 * ulps);
}
