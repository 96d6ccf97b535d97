/* Exponentials and logarithms. Both reduce by a power 2^(k/64), to an argument below 0.0055.
 * Where k is not 0, the results of expm1 and log are above 2^-8, so cancellation costs 8 bits. */
#include "src/base/wide/internal.h"

/* 2^(k/64) */
static sbi_wide exp2_step(int k)
{
    int index = k & (EXP2_STEPS - 1);
    return (sbi_wide){sbi_wide_exp2_steps[index], (k - index) / EXP2_STEPS + 1, false};
}

static sbi_wide ln2_steps(int k)
{
    return sbi_wide_mul(sbi_wide_of((double)k / EXP2_STEPS), sbi_wide_ln2_value);
}

/* Returns exp(r) - 1, where x = k ln(2) / 64 + r. The first term left out is below 2^-226 r. */
static sbi_wide expm1_reduced(sbi_wide x, int *k)
{
    sbi_wide r = x;
    *k = 0;
    if (x.exponent > -8) {
        double steps = sbi_wide_to_odd(x) * (EXP2_STEPS / 0x1.62e42fefa39efp-1);
        *k = (int)(x.negative ? steps - 0.5 : steps + 0.5);
        r = sbi_wide_sub(x, ln2_steps(*k));
    }
    sbi_wide tail = sbi_wide_series(r, sbi_wide_inverse_factorials, 1, 20);
    return sbi_wide_add(r, sbi_wide_mul(sbi_wide_mul(r, r), tail));
}

/* 2^(k/64) (1 + p) */
static sbi_wide exp_rebuilt(int k, sbi_wide p)
{
    return sbi_wide_mul(exp2_step(k), sbi_wide_add(WIDE_ONE, p));
}

sbi_wide sbi_wide_exp(sbi_wide x)
{
    int k;
    sbi_wide p = expm1_reduced(x, &k);
    return exp_rebuilt(k, p);
}

sbi_wide sbi_wide_expm1(sbi_wide x)
{
    int k;
    sbi_wide p = expm1_reduced(x, &k);
    return k == 0 ? p : sbi_wide_sub(exp_rebuilt(k, p), WIDE_ONE);
}

sbi_wide sbi_wide_sigmoid(sbi_wide x)
{
    return sbi_wide_div(WIDE_ONE, sbi_wide_add(WIDE_ONE, sbi_wide_exp(sbi_wide_neg(x))));
}

sbi_wide sbi_wide_tanh(sbi_wide x)
{
    sbi_wide e = sbi_wide_expm1(sbi_wide_scale(x, 1));
    return sbi_wide_div(e, sbi_wide_add(e, sbi_wide_of(2)));
}

/* log(1 + r) for |r| < 0.0055. The first term left out is below 2^-215 r. */
static sbi_wide log1p_reduced(sbi_wide r)
{
    sbi_wide tail = sbi_wide_series(sbi_wide_neg(r), sbi_wide_inverses, 1, 27);
    return sbi_wide_sub(r, sbi_wide_mul(sbi_wide_mul(r, r), tail));
}

/* The integer nearest to 64 log2(x), or nearly so. */
static int nearest_step(sbi_wide x)
{
    uint128 raised = x.fraction.limb[TOP];
    raised += x.fraction.limb[TOP] / 184; /* half a step */
    if (raised >> LIMB_BITS)
        return x.exponent * EXP2_STEPS;
    int index = 0;
    for (int span = EXP2_STEPS / 2; span > 0; span /= 2)
        index += sbi_wide_exp2_steps[index + span].limb[TOP] <= raised ? span : 0;
    return (x.exponent - 1) * EXP2_STEPS + index;
}

sbi_wide sbi_wide_log(sbi_wide x)
{
    int k = nearest_step(x);
    sbi_wide r = sbi_wide_sub(sbi_wide_mul(x, exp2_step(-k)), WIDE_ONE);
    return sbi_wide_add(ln2_steps(k), log1p_reduced(r));
}

sbi_wide sbi_wide_log1p(sbi_wide x)
{
    return x.exponent <= -8 ? log1p_reduced(x) : sbi_wide_log(sbi_wide_add(WIDE_ONE, x));
}
