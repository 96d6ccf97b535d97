/* atan and atan2, correctly rounded. Each is the angle of a point.
 *
 * Symmetry leaves 0 <= y <= x. With c the multiple of 1/64 nearest to y / x,
 *
 *     atan(y / x) = atan(c) + atan(t),    t = (y - c x) / (x + c y),    |t| <= 1/128.
 *
 * The table gives atan(c). y - c x is exact, and atan(t) = t + t^3 P(t^2) by four terms of its
 * series, within 2^-59 t^3.
 *
 * Error: t^3 P is t^3 / 3, and passes through 6.5 roundings, Ziv's test included, which makes 2.2
 * |t|^3 u. The double-word operations add less than 2^-98 of the result, since no sum cancels more
 * than half. */
#ifndef SBI_KERNELS_F64_ATAN_H
#define SBI_KERNELS_F64_ATAN_H

#include "kernels/f64/atan_table.h"
#include "kernels/f64/double_word.h"
#include "src/base/lanes/pairs.h"

static const double ATAN_TAIL[] = {-1.0 / 3, 1.0 / 5, -1.0 / 7, 1.0 / 9};

/* From an angle up to pi / 4 to that of the point, which is `steep` if y > x. The angle is added to
 * or taken from 0, 1 or 2 right angles. */
SBI_INLINE vf64 unfolded(vf64 angle, vf64 angle_low, m64 steep, m64 left, vf64 *low)
{
    vf64 right_angles = choose(steep, splat(1.0), keep(left, splat(2.0)));
    vf64 sign = bit_xor(keep(steep, splat(-0.0)), keep(left, splat(-0.0)));
    vf64 high = fast_two_sum(mul(right_angles, HALF_PI_PAIR[0]), bit_xor(angle, sign), low);
    *low = add(mul_add(right_angles, HALF_PI_PAIR[1], *low), bit_xor(angle_low, sign));
    return high;
}

/* Of the angle of (x, y), for x, y >= 0; in the `left` lanes, of (-x, y). The greater must be
 * moderate, and the lesser 0 or at least 2^-200 of it. */
SBI_INLINE vf64 angle_estimate(vf64 y, vf64 x, m64 left, vf64 *low, vf64 *error)
{
    vf64 rise = lesser(x, y);
    vf64 run = greater(y, x);
    const double shift = INTEGER_SHIFT_F64 / 64;
    vf64 shifted_c = add(divide(rise, run), shift);
    vf64 c = sub(shifted_c, shift);
    vf64 base_low;
    vf64 base = gather_pair(ATAN_TABLE, bit_and(bits_of(shifted_c), 127), &base_low);
    vf64 d_low;
    vf64 t_low;
    vf64 d = product_sum(c, rise, run, &d_low);
    vf64 t = pair_quotient(neg_mul_add(c, run, rise), splat(0.0), d, d_low, &t_low);

    vf64 t2 = mul(t, t);
    vf64 t3 = mul(t2, t);
    vf64 angle_low;
    vf64 angle = fast_two_sum(base, t, &angle_low);
    angle_low = add(add(angle_low, base_low), neg_mul_add(t2, t_low, t_low));
    angle_low = mul_add(t3, POLYNOMIAL_F64(t2, ATAN_TAIL), angle_low);
    vf64 high = unfolded(angle, angle_low, gt(y, x), left, low);
    *error = mul_add(absolute(t3), 2.25 * 0x1p-53, mul(high, 0x1p-98));
    return high;
}

SBI_INLINE m64 has_minus(vf64 x)
{
    return lt_signed(bits_of(x), 0);
}

/* From here up, atan rounds to pi / 2. */
static const double ATAN_LIMIT = 0x1p60;

SBI_INLINE vf64 atan_estimate(vf64 x, vf64 *low, vf64 *error)
{
    return angle_estimate(x, splat(1.0), has_minus(splat(0.0)), low, error);
}

static double atan_last_f64(double x)
{
    return sbi_wide_to_double(sbi_wide_atan(sbi_wide_of(x)));
}

SBI_INLINE vf64 atan_f64(vf64 x)
{
    return rounded_odd_f64(x, ATAN_LIMIT, splat(HALF_PI_PAIR[0]), atan_estimate, atan_last_f64);
}

static double atan2_last_f64(double y, double x)
{
    return sbi_wide_to_double(sbi_wide_atan2(sbi_wide_of(y), sbi_wide_of(x)));
}

/* Gives any point but one with a NaN the direction and the size that angle_estimate takes. Two
 * zeros lie along the x axis, and two infinities on the diagonal. */
SBI_INLINE void moderate_point(vf64 *rise, vf64 *run)
{
    m64 infinite = either(gt(*rise, DBL_MAX), gt(*run, DBL_MAX));
    vf64 scale = moderating_scale(greater(*rise, *run));
    vf64 y = choose(infinite, keep(gt(*rise, DBL_MAX), splat(1.0)), mul(*rise, scale));
    vf64 x = choose(infinite, keep(gt(*run, DBL_MAX), splat(1.0)), mul(*run, scale));
    *rise = keep(ge(y, mul(x, 0x1p-200)), y);
    *run = choose(gt(*rise, 0.0), keep(ge(x, mul(y, 0x1p-200)), x), 1.0);
}

SBI_INLINE vf64 atan2_f64(vf64 y, vf64 x)
{
    const sbi_refiner refiner = {NULL, atan2_last_f64};
    vf64 rise = absolute(y);
    vf64 run = absolute(x);
    bool ordinary = all(both(both(ge(rise, 0x1p-100), le(rise, 0x1p100)),
                             both(ge(run, 0x1p-100), le(run, 0x1p100))));
    if (SBI_UNLIKELY(!ordinary))
        moderate_point(&rise, &run);
    vf64 low;
    vf64 error;
    m64 open;
    vf64 high = angle_estimate(rise, run, has_minus(x), &low, &error);
    vf64 angle = round_estimate(high, low, error, &open);
    if (SBI_LIKELY(ordinary))
        return copy_sign(refined2_f64(angle, open, absolute(y), x, refiner), y);

    /* An angle below 2^-200 rounds as y / x does, but down where that is a tie among subnormals. */
    m64 flat = both(eq(rise, 0.0), gt(x, 0.0));
    angle = choose(flat, divide(absolute(y), x), angle);
    open = either(open, both(gt(angle, 0.0), le(angle, DBL_MIN)));
    angle = copy_sign(refined2_f64(angle, open, absolute(y), x, refiner), y);
    return choose(either(is_nan(x), is_nan(y)), nan_f64(), angle);
}

#endif
