/* Each root of the first octant is the one before, turned by a step in 128-bit fixed point.
 *
 * In units of 2^-128, a product is short by less than 3, and each part of the step is off by about
 * 1. So a turn adds less than 7 sqrt(2) to the length of the error, and does not magnify what was
 * there. Ziv's test decides nearly every rounding, and 256 bits the rest. No tie can occur: the
 * only rational values are 0, 1/2 and 1. */
#include "src/fft/roots.h"

#include "src/base/formats.h"
#include "src/base/wide/wide.h"

__extension__ typedef unsigned __int128 fixed;

static fixed times(fixed a, fixed b)
{
    fixed a_high = a >> 64, b_high = b >> 64;
    return a_high * b_high + (a_high * (uint64_t)b >> 64) + (b_high * (uint64_t)a >> 64);
}

/* For 2^-128 <= x < 1. */
static fixed fixed_of(sbi_wide x)
{
    return ((fixed)x.fraction.limb[3] << 64 | x.fraction.limb[2]) >> -x.exponent;
}

static sbi_wide angle_of(size_t step, size_t quarter)
{
    sbi_wide share = sbi_wide_div(sbi_wide_of((double)step), sbi_wide_of(2 * (double)quarter));
    return sbi_wide_mul(share, sbi_wide_pi());
}

/* Ziv's test, for x >= 2^-64. If all within the error share their first 64 bits, then 62 of those
 * and a 1 round as they do. */
static inline bool round_fixed(sb_type type, fixed x, fixed error, double *result)
{
    uint64_t high = (uint64_t)(x >> 64), low = (uint64_t)x;
    int zeros = __builtin_clzll(high | 1);
    int64_t top = (int64_t)((high << zeros | low >> 1 >> (63 - zeros)) >> 1 | 1);
    double unit = sbi_f64_of_bits((uint64_t)(1023 - 63 - zeros) << 52);
    *result = (type == SB_F64 ? (double)top : (double)(float)top) * unit;
    fixed doubtful = (x - error) ^ (x + error);
    return doubtful <= UINT64_MAX >> zeros;
}

static double round_wide(sb_type type, sbi_wide x)
{
    return type == SB_F64 ? sbi_wide_to_double(x) : (double)(float)sbi_wide_to_odd(x);
}

void sbi_fill_octant(sbi_roots roots, sb_type type, int error_bits)
{
    roots.octant[0] = (sbi_root){1, 0};
    if (roots.quarter < 2)
        return;
    sbi_wide angle = angle_of(1, roots.quarter);
    const fixed step_cos = fixed_of(sbi_wide_cos(angle)), step_sin = fixed_of(sbi_wide_sin(angle));
    fixed c = step_cos, s = step_sin;
    const fixed error = (fixed)roots.quarter << error_bits;
    for (size_t k = 1; k <= roots.quarter / 2; k++) {
        sbi_root z;
        if (!round_fixed(type, c, error, &z.re) || !round_fixed(type, s, error, &z.im)) {
            angle = angle_of(k, roots.quarter);
            z.re = round_wide(type, sbi_wide_cos(angle));
            z.im = round_wide(type, sbi_wide_sin(angle));
        }
        roots.octant[k] = z;
        fixed next_c = times(c, step_cos) - times(s, step_sin);
        s = times(s, step_cos) + times(c, step_sin);
        c = next_c;
    }
}
