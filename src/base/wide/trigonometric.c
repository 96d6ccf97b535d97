/* Sine, cosine and arctangent, by their Taylor series. */
#include "src/base/wide/internal.h"

/* 1 - x^2 (c[0] - c[2] x^2 + c[4] x^4 - ...) */
static sbi_wide alternating(sbi_wide x, const sbi_fraction *c, int count)
{
    sbi_wide t = sbi_wide_neg(sbi_wide_mul(x, x));
    return sbi_wide_add(WIDE_ONE, sbi_wide_mul(t, sbi_wide_series(t, c, 2, count)));
}

/* sin(x + quarter_turns * pi / 2). The product of x and the head of 2 / pi is exact, so the reduced
 * argument has an absolute error near 2^-254, and no double is within 2^-62 of a zero. */
static sbi_wide shifted_sine(sbi_wide x, uint32_t quarter_turns)
{
    sbi_wide r = x;
    if (x.exponent >= 0) {
        uint32_t k;
        sbi_wide turns = sbi_wide_reduce(sbi_wide_mul(x, sbi_wide_two_over_pi_head), &k);
        turns = sbi_wide_add(turns, sbi_wide_mul(x, sbi_wide_two_over_pi_tail));
        r = sbi_wide_mul(turns, sbi_wide_scale(sbi_wide_pi_value, -1));
        quarter_turns += k;
    }
    sbi_wide y = quarter_turns & 1
                     ? alternating(r, sbi_wide_inverse_factorials, 22)
                     : sbi_wide_mul(r, alternating(r, sbi_wide_inverse_factorials + 1, 22));
    return quarter_turns & 2 ? sbi_wide_neg(y) : y;
}

sbi_wide sbi_wide_sin(sbi_wide x)
{
    return shifted_sine(x, 0);
}

sbi_wide sbi_wide_cos(sbi_wide x)
{
    return shifted_sine(x, 1);
}

/* Halves the angle, five times at most, until |x| < 1/16. */
sbi_wide sbi_wide_atan(sbi_wide x)
{
    int halvings = 0;
    for (; x.exponent > -4 && !sbi_wide_is_zero(x); halvings++) {
        sbi_wide secant = sbi_wide_sqrt(sbi_wide_add(WIDE_ONE, sbi_wide_mul(x, x)));
        x = sbi_wide_div(x, sbi_wide_add(WIDE_ONE, secant));
    }
    return sbi_wide_scale(sbi_wide_mul(x, alternating(x, sbi_wide_inverses + 1, 27)), halvings);
}
