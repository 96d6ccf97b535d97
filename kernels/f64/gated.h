/* silu, gelu, gelu_tanh and mish, correctly rounded. Each is x times a gate between 0 and 1:
 *
 *     silu       sigmoid(x)
 *     gelu       erfc(-x / sqrt 2) / 2
 *     gelu_tanh  sigmoid(x (A + B x^2)), whose argument is within 2^-100 of itself and so 2^-90
 *     mish       n / (n + 2), with n = E (E + 2) and E = exp(x), whose error it does not magnify
 *
 * The result has the gate's error, and 2^-98 of itself for the product. Below 2^-100 the gate is
 * taken at 0, which that also covers. */
#ifndef SBI_KERNELS_F64_GATED_H
#define SBI_KERNELS_F64_GATED_H

#include "kernels/f64/erf.h"
#include "kernels/f64/sigmoid.h"

static const double GATE_IS_FLAT = 0x1p-100;

/* Of the result's size. */
SBI_INLINE vf64 gated_estimate(vf64 x, scaled_estimator *gate, vf64 *low, vf64 *error, vu64 *power)
{
    m64 tiny = lt(absolute(x), GATE_IS_FLAT);
    vf64 size = mul(absolute(x), choose(tiny, splat(0x1p200), 1.0));
    vf64 g_low;
    vf64 g = gate(drop(tiny, x), &g_low, error, power);
    *power = sub(*power, keep(tiny, splat(UINT64_C(200) << 52)));
    *error = mul(size, mul_add(g, 0x1p-98, *error));
    return times_pair(size, g, g_low, low);
}

/* For a gate of 1/2 at 0. A tiny x gives a little more than x / 2, which may be a tie. */
static double half_gated_last(double x, sbi_wide (*wide)(sbi_wide))
{
    if (fabs(x) >= GATE_IS_FLAT)
        return sbi_wide_to_double(wide(sbi_wide_of(x)));
    return x - x / 2 > x / 2 ? x - x / 2 : x / 2;
}

/* The result vanishes up to `zero_to`, is normal from `normal_from`, and is x from `whole_from`. */
SBI_INLINE vf64 rounded_gated_f64(vf64 x, double zero_to, double normal_from, double whole_from,
                                  scaled_estimator *estimate, double (*last)(double))
{
    bool normal = all(both(ge(x, normal_from), ge(absolute(x), GATE_IS_FLAT)));
    vf64 y = rounded_scaled_f64(clamp_f64(x, zero_to, whole_from), normal, estimate, last);
    return one_nan(choose(gt(x, whole_from), x, copy_sign(y, x)));
}

SBI_INLINE vf64 silu_estimate(vf64 x, vf64 *low, vf64 *error, vu64 *power)
{
    return gated_estimate(x, sigmoid_estimate, low, error, power);
}

static double silu_last_f64(double x)
{
    return half_gated_last(x, sbi_wide_silu);
}

SBI_INLINE vf64 silu_f64(vf64 x)
{
    return rounded_gated_f64(x, -753, -EXP_NORMAL_LIMIT, 40, silu_estimate, silu_last_f64);
}

SBI_INLINE vf64 gelu_gate(vf64 x, vf64 *low, vf64 *error, vu64 *power)
{
    vf64 t_low;
    vf64 t = times_constant(negate(x), ROOT_HALF_PAIR, &t_low);
    vf64 high = erfc_of_pair(t, t_low, low, error, power);
    *power = sub(*power, UINT64_C(1) << 52);
    return high;
}

SBI_INLINE vf64 gelu_estimate(vf64 x, vf64 *low, vf64 *error, vu64 *power)
{
    return gated_estimate(x, gelu_gate, low, error, power);
}

static double gelu_last_f64(double x)
{
    return half_gated_last(x, sbi_wide_gelu);
}

SBI_INLINE vf64 gelu_f64(vf64 x)
{
    return rounded_gated_f64(x, -38.6, -37, 8.5, gelu_estimate, gelu_last_f64);
}

SBI_INLINE vf64 gelu_tanh_gate(vf64 x, vf64 *low, vf64 *error, vu64 *power)
{
    vf64 term_low;
    vf64 sum_low;
    vf64 t_low;
    vf64 term = times_constant(x, GELU_CUBIC_PAIR, &term_low);
    term = times_pair(x, term, term_low, &term_low);
    vf64 sum = sorted_two_sum(term, GELU_LINEAR_PAIR[0], &sum_low);
    vf64 t = times_pair(x, sum, add(add(term_low, GELU_LINEAR_PAIR[1]), sum_low), &t_low);
    return sigmoid_of_pair(t, t_low, low, error, power);
}

SBI_INLINE vf64 gelu_tanh_estimate(vf64 x, vf64 *low, vf64 *error, vu64 *power)
{
    return gated_estimate(x, gelu_tanh_gate, low, error, power);
}

static double gelu_tanh_last_f64(double x)
{
    return half_gated_last(x, sbi_wide_gelu_tanh);
}

SBI_INLINE vf64 gelu_tanh_f64(vf64 x)
{
    return rounded_gated_f64(x, -21.6, -21, 7.5, gelu_tanh_estimate, gelu_tanh_last_f64);
}

/* Where E is held up, the gate is E within 2^-127, and scales as E does. */
SBI_INLINE vf64 mish_gate(vf64 x, vf64 *low, vf64 *error, vu64 *power)
{
    vf64 e_low;
    vf64 sum_low;
    vf64 n_low;
    vf64 d_low;
    vf64 e = exp_held_up(x, splat(-0.0), &e_low, power);
    vf64 sum = sorted_two_sum(e, 2.0, &sum_low);
    vf64 n = pair_product(e, e_low, sum, add(sum_low, e_low), &n_low);
    vf64 d = sorted_two_sum(n, 2.0, &d_low);
    vf64 gate = pair_quotient(n, n_low, d, add(d_low, n_low), low);
    *error = mul(gate, EXP_ERROR);
    return gate;
}

SBI_INLINE vf64 mish_estimate(vf64 x, vf64 *low, vf64 *error, vu64 *power)
{
    return gated_estimate(x, mish_gate, low, error, power);
}

static double mish_last_f64(double x)
{
    return sbi_wide_to_double(sbi_wide_mish(sbi_wide_of(x)));
}

SBI_INLINE vf64 mish_f64(vf64 x)
{
    return rounded_gated_f64(x, -753, -EXP_NORMAL_LIMIT, 20, mish_estimate, mish_last_f64);
}

#endif
