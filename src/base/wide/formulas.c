/* The functions that are a formula over the others. */
#include "src/base/wide/internal.h"

sbi_wide sbi_wide_pow(sbi_wide x, sbi_wide y)
{
    return sbi_wide_exp(sbi_wide_mul(y, sbi_wide_log(x)));
}

sbi_wide sbi_wide_exp2(sbi_wide x)
{
    return sbi_wide_exp(sbi_wide_mul(x, sbi_wide_ln2_value));
}

sbi_wide sbi_wide_exp10(sbi_wide x)
{
    return sbi_wide_pow(sbi_wide_of(10), x);
}

sbi_wide sbi_wide_log2(sbi_wide x)
{
    return sbi_wide_div(sbi_wide_log(x), sbi_wide_ln2_value);
}

sbi_wide sbi_wide_log10(sbi_wide x)
{
    return sbi_wide_div(sbi_wide_log(x), sbi_wide_log(sbi_wide_of(10)));
}

sbi_wide sbi_wide_tan(sbi_wide x)
{
    return sbi_wide_div(sbi_wide_sin(x), sbi_wide_cos(x));
}

sbi_wide sbi_wide_asin(sbi_wide x)
{
    sbi_wide cosine = sbi_wide_sqrt(sbi_wide_sub(WIDE_ONE, sbi_wide_mul(x, x)));
    return sbi_wide_atan(sbi_wide_div(x, cosine));
}

sbi_wide sbi_wide_acos(sbi_wide x)
{
    return sbi_wide_sub(sbi_wide_scale(sbi_wide_pi_value, -1), sbi_wide_asin(x));
}

sbi_wide sbi_wide_atan2(sbi_wide y, sbi_wide x)
{
    sbi_wide angle = sbi_wide_atan(sbi_wide_div(sbi_wide_abs(y), x));
    angle = x.negative ? sbi_wide_add(angle, sbi_wide_pi_value) : angle;
    return y.negative ? sbi_wide_neg(angle) : angle;
}

sbi_wide sbi_wide_sinh(sbi_wide x)
{
    return sbi_wide_scale(sbi_wide_sub(sbi_wide_exp(x), sbi_wide_exp(sbi_wide_neg(x))), -1);
}

sbi_wide sbi_wide_cosh(sbi_wide x)
{
    return sbi_wide_scale(sbi_wide_add(sbi_wide_exp(x), sbi_wide_exp(sbi_wide_neg(x))), -1);
}

/* log(|x| + sqrt(x^2 + c)), with the sign of x. */
static sbi_wide inverse_hyperbolic(sbi_wide x, double c)
{
    sbi_wide root = sbi_wide_sqrt(sbi_wide_add(sbi_wide_mul(x, x), sbi_wide_of(c)));
    sbi_wide y = sbi_wide_log(sbi_wide_add(sbi_wide_abs(x), root));
    return x.negative ? sbi_wide_neg(y) : y;
}

sbi_wide sbi_wide_asinh(sbi_wide x)
{
    return inverse_hyperbolic(x, 1);
}

sbi_wide sbi_wide_acosh(sbi_wide x)
{
    return inverse_hyperbolic(x, -1);
}

sbi_wide sbi_wide_atanh(sbi_wide x)
{
    sbi_wide excess = sbi_wide_div(sbi_wide_scale(x, 1), sbi_wide_sub(WIDE_ONE, x));
    return sbi_wide_scale(sbi_wide_log1p(excess), -1);
}

sbi_wide sbi_wide_logit(sbi_wide x)
{
    return sbi_wide_log(sbi_wide_div(x, sbi_wide_sub(WIDE_ONE, x)));
}

sbi_wide sbi_wide_logaddexp(sbi_wide most, sbi_wide least)
{
    return sbi_wide_add(most, sbi_wide_log1p(sbi_wide_exp(sbi_wide_sub(least, most))));
}

sbi_wide sbi_wide_silu(sbi_wide x)
{
    return sbi_wide_mul(x, sbi_wide_sigmoid(x));
}

sbi_wide sbi_wide_gelu(sbi_wide x)
{
    sbi_wide t = sbi_wide_div(sbi_wide_neg(x), sbi_wide_sqrt(sbi_wide_of(2)));
    return sbi_wide_mul(x, sbi_wide_scale(sbi_wide_erfc(t), -1));
}

sbi_wide sbi_wide_gelu_tanh(sbi_wide x)
{
    sbi_wide cubic = sbi_wide_div(sbi_wide_of(44715), sbi_wide_of(1000000));
    sbi_wide sum = sbi_wide_add(x, sbi_wide_mul(cubic, sbi_wide_mul(x, sbi_wide_mul(x, x))));
    sbi_wide scale = sbi_wide_sqrt(sbi_wide_div(sbi_wide_of(8), sbi_wide_pi_value));
    return sbi_wide_mul(x, sbi_wide_sigmoid(sbi_wide_mul(scale, sum)));
}

sbi_wide sbi_wide_mish(sbi_wide x)
{
    sbi_wide two = sbi_wide_of(2);
    sbi_wide e = sbi_wide_exp(x);
    sbi_wide n = sbi_wide_mul(e, sbi_wide_add(e, two));
    return sbi_wide_div(sbi_wide_mul(x, n), sbi_wide_add(n, two));
}
