/* asin and acos, correctly rounded. Each is the angle of a point on the unit circle, one of whose
 * coordinates is sqrt(1 - x^2), a double-word number.
 *
 * Symmetry leaves 0 <= y <= x. With s the multiple of 1/128 nearest to y, and C = sqrt(1 - s^2),
 *
 *     asin(y) = asin(s) + asin(t),    t = y C - x s,    |t| <= 0.0056.
 *
 * The table gives asin(s) and C, and asin(t) = t + t^3 P(t^2) by four terms of its series, within
 * 2^-65 t^3. The products' leading parts are within a factor 2, or s x is the greater, or 0; so
 * Fast2Sum holds for them.
 *
 * Error: t^3 P is t^3 / 6, and passes through 6.5 roundings, Ziv's test included, which makes 1.1
 * |t|^3 u. The low parts of t are those of y, which is at most the result: they add less than 2^-98
 * of that. */
#ifndef SBI_KERNELS_F64_ASIN_H
#define SBI_KERNELS_F64_ASIN_H

#include "kernels/f64/asin_table.h"
#include "kernels/f64/atan.h"

static const double ASIN_TAIL[] = {1.0 / 6, 3.0 / 40, 15.0 / 336, 105.0 / 3456};

/* Of the angle whose sine, or `cosine`, is this size. */
SBI_INLINE vf64 circle_estimate(vf64 size, bool cosine, m64 left, vf64 *low, vf64 *error)
{
    vf64 root_low;
    vf64 root = root_of_square_plus(-1, size, 1, &root_low);
    m64 root_rises = gt(size, ROOT_HALF_PAIR[0]);
    vf64 rise = choose(root_rises, root, size);
    vf64 run = choose(root_rises, size, root);

    const double shift = INTEGER_SHIFT_F64 / 128;
    vf64 shifted_s = add(rise, shift);
    vf64 minus_s = sub(shift, shifted_s);
    vu64 row = shift_left(bit_and(bits_of(shifted_s), 127), 1);
    vf64 base_low;
    vf64 c_low;
    vf64 base = gather_pair(ASIN_TABLE, row, &base_low);
    vf64 c = gather_pair(ASIN_TABLE + 2, row, &c_low);
    vf64 p_low;
    vf64 q_low;
    vf64 t_low;
    vf64 p = two_product(minus_s, run, &p_low);
    vf64 t = fast_two_sum(p, times_pair(rise, c, c_low, &q_low), &t_low);
    t_low = mul_add(choose(root_rises, c, minus_s), root_low, add(add(p_low, q_low), t_low));

    vf64 t2 = mul(t, t);
    vf64 t3 = mul(t2, t);
    vf64 angle_low;
    vf64 angle = fast_two_sum(base, t, &angle_low);
    angle_low = add(add(angle_low, base_low), mul_add(mul(t2, 0.5), t_low, t_low));
    angle_low = mul_add(t3, POLYNOMIAL_F64(t2, ASIN_TAIL), angle_low);
    vf64 high = unfolded(angle, angle_low, cosine ? invert(root_rises) : root_rises, left, low);
    *error = mul_add(absolute(t3), 1.125 * 0x1p-53, mul(high, 0x1p-98));
    return high;
}

SBI_INLINE vf64 asin_estimate(vf64 x, vf64 *low, vf64 *error)
{
    return circle_estimate(x, false, has_minus(splat(0.0)), low, error);
}

/* pi / 2 and pi are never open, so this and acos never see 1 or -1. */
static double asin_last_f64(double x)
{
    return sbi_wide_to_double(sbi_wide_asin(sbi_wide_of(x)));
}

SBI_INLINE vf64 asin_f64(vf64 x)
{
    return rounded_odd_f64(x, 1, nan_f64(), asin_estimate, asin_last_f64);
}

SBI_INLINE vf64 acos_estimate(vf64 x, vf64 *low, vf64 *error)
{
    vf64 size = drop(lt(absolute(x), 0x1p-200), absolute(x));
    return circle_estimate(size, true, has_minus(x), low, error);
}

static double acos_last_f64(double x)
{
    return sbi_wide_to_double(sbi_wide_acos(sbi_wide_of(x)));
}

SBI_INLINE vf64 acos_f64(vf64 x)
{
    m64 inside = le(absolute(x), 1.0);
    return choose(inside, rounded_f64(keep(inside, x), acos_estimate, acos_last_f64), nan_f64());
}

#endif
