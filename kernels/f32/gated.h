/* silu, gelu and gelu_tanh, correctly rounded: each is x times a gate that rises from 0 to 1.
 *
 * Near 0 each is x/2 + c x^2 with c > 0. For an odd subnormal x, x/2 is a tie that the square
 * breaks upwards, far below a double's precision. Any gate just to the right side of 1/2 rounds
 * alike, so arguments below 2^-30 take the gate of 2^-30.
 */
#ifndef SBI_KERNELS_F32_GATED_H
#define SBI_KERNELS_F32_GATED_H

#include "kernels/f32/erf.h"
#include "kernels/f32/sigmoid.h"

static const float GATE_NUDGE = 0x1p-30F;

/* x * gate(x). Results are normal from -normal_to up, and round to -0 or x beyond +-reach. */
SBI_INLINE vf32 rounded_gated(vf32 x, vf64 (*gate)(vf64), double error, float normal_to,
                              float reach, double (*precise)(double))
{
    vf32 a = absolute(x);
    if (SBI_LIKELY(all(both(ge(a, GATE_NUDGE), le(a, normal_to)))))
        return round_normal(mul(widen(x), gate(widen(x))), error, x, precise);

    vf32 held = choose(lt(x, -reach), -0.0F, x); /* a product that is -0 does not underflow */
    vf32 gate_argument = copy_sign(clamp_f32(a, GATE_NUDGE, reach), x);
    return one_nan(round_any(mul(widen(held), gate(widen(gate_argument))), error, held, precise));
}

/* The precise stage, from the gate as a double that is within so many ULP. */
static double gated_precise(double x, double gate, double ulps, sbi_wide (*wide)(sbi_wide))
{
    if (fabs(x) < GATE_NUDGE)
        return x * (0.5 + copysign(GATE_NUDGE, x));
    if (sbi_decides(x * gate, ulps + 1))
        return x * gate;
    return sbi_wide_to_odd(wide(sbi_wide_of(x)));
}

/* The sum and the quotient round once each, and no step magnifies an error. */
static double silu_precise(double x)
{
    return gated_precise(x, 1 / (1 + Sleef_exp_u10(-x)), SBI_SLEEF_ULPS + 1, sbi_wide_silu);
}

SBI_INLINE vf32 silu_f32(vf32 x)
{
    const float reach = 109;
    return rounded_gated(x, sigmoid_lanes, EXP2_RATIO_ERROR, EXP_IS_NORMAL, reach, silu_precise);
}

/* t = -x / SQRT2 has two roundings, so is within 1 ULP. erfc magnifies that by less than 1 if t <
 * 0, and else by less than t (t + sqrt(t^2 + 2)) < x^2 + 1, by Komatsu's bound on Mills' ratio. */
static double gelu_precise(double x)
{
    double gate = Sleef_erfc_u15(-x / SQRT2) / 2;
    return gated_precise(x, gate, SBI_SLEEF_ULPS + 1 + x * x, sbi_wide_gelu);
}

SBI_INLINE vf32 gelu_f32(vf32 x)
{
    const float normal_to = 13, reach = 15;
    return rounded_gated(x, normal_cdf_lanes, NORMAL_CDF_ERROR, normal_to, reach, gelu_precise);
}

/* (1 + tanh(u)) / 2 = sigmoid(2 u), and 2 u = sqrt(8 / pi) (x + 0.044715 x^3). */
static const double GELU_TANH_LINEAR = 0x1.9884533d43651p0;
static const double GELU_TANH_CUBIC = 0x1.9884533d43651p0 * 0.044715;

/* x^2 is exact. The cubic constant has three roundings, and three operations follow on terms of one
 * sign: 3 ULP in 2 u, which the exponential magnifies by |2 u|. The rest is as in silu. */
static double gelu_tanh_precise(double x)
{
    double twice_u = x * (GELU_TANH_LINEAR + GELU_TANH_CUBIC * (x * x));
    return gated_precise(x, 1 / (1 + Sleef_exp_u10(-twice_u)),
                         SBI_SLEEF_ULPS + 1 + 3 * fabs(twice_u), sbi_wide_gelu_tanh);
}

SBI_INLINE vf64 tanh_gate_lanes(vf64 x)
{
    return sigmoid_lanes(mul(x, mul_add(mul(x, x), GELU_TANH_CUBIC, GELU_TANH_LINEAR)));
}

SBI_INLINE vf32 gelu_tanh_f32(vf32 x)
{
    const float normal_to = 10, reach = 11.5F;
    return rounded_gated(x, tanh_gate_lanes, 2 * EXP2_RATIO_ERROR, normal_to, reach,
                         gelu_tanh_precise);
}

#endif
