/* The functions that MPFR has, and bounds for those that it lacks.
 *
 * A bound is interval arithmetic by hand: each step is monotonic, and rounds to the side that moves
 * the final result outwards. That holds under cancellation, and when MPFR overflows or underflows.
 */
#include "functions.h"

#include <math.h>
#include <string.h>

static mpfr_rnd_t opposite(mpfr_rnd_t side)
{
    return side == MPFR_RNDD ? MPFR_RNDU : MPFR_RNDD;
}

/* The side on which to bound g, for a bound of sign(x) * g. */
static mpfr_rnd_t side_for_sign(mpfr_srcptr x, mpfr_rnd_t side)
{
    return mpfr_signbit(x) ? opposite(side) : side;
}

static int convert(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t direction)
{
    return mpfr_set(y, x, direction);
}

/* MPFR gives +inf for -0, where IEEE 754 gives -inf. */
static int rsqrt(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t direction)
{
    return mpfr_zero_p(x) ? mpfr_ui_div(y, 1, x, direction) : mpfr_rec_sqrt(y, x, direction);
}

static int log_gamma(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t direction)
{
    int sign;
    return mpfr_lgamma(y, &sign, x, direction);
}

/* MPFR's own pass a NaN over. */
static int minimum(mpfr_ptr y, mpfr_srcptr a, mpfr_srcptr b, mpfr_rnd_t direction)
{
    return (mpfr_unordered_p(a, b) ? mpfr_add : mpfr_min)(y, a, b, direction);
}

static int maximum(mpfr_ptr y, mpfr_srcptr a, mpfr_srcptr b, mpfr_rnd_t direction)
{
    return (mpfr_unordered_p(a, b) ? mpfr_add : mpfr_max)(y, a, b, direction);
}

/* t = 1 / (1 + exp(-t)). */
static void apply_sigmoid(mpfr_ptr t, mpfr_rnd_t side)
{
    mpfr_neg(t, t, MPFR_RNDN);
    mpfr_exp(t, t, opposite(side));
    mpfr_add_ui(t, t, 1, opposite(side));
    mpfr_ui_div(t, 1, t, side);
}

/* y = x * y for an activation's gate y in [0, 1]; the limit at -inf is -0. */
static void apply_gate(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t side)
{
    if (mpfr_inf_p(x) && mpfr_signbit(x))
        mpfr_set_zero(y, -1);
    else
        mpfr_mul(y, x, y, side);
}

static void sigmoid(mpfr_ptr y, mpfr_srcptr x, mpfr_srcptr unused, mpfr_rnd_t side)
{
    (void)unused;
    mpfr_set(y, x, side);
    apply_sigmoid(y, side);
}

static void silu(mpfr_ptr y, mpfr_srcptr x, mpfr_srcptr unused, mpfr_rnd_t side)
{
    sigmoid(y, x, unused, side_for_sign(x, side));
    apply_gate(y, x, side);
}

/* Laplace's continued fraction: erfc(t) = exp(-t^2) / (sqrt(pi) D(1)) for t > 0, where
 * D(k) = t + (k / 2) / D(k + 1). Any D lies between t and infinity, so any depth gives a bound. */
static void erfc_by_fraction(mpfr_ptr y, mpfr_srcptr t, mpfr_rnd_t side)
{
    double bits = (double)mpfr_get_prec(y);
    double ratio = bits / mpfr_get_d(t, MPFR_RNDN);
    unsigned long depth = 2 * (unsigned long)(bits / 10 + ratio * ratio / 32);
    mpfr_t d;
    mpfr_init2(d, mpfr_get_prec(y));
    if (side == MPFR_RNDU)
        mpfr_set(d, t, MPFR_RNDD);
    else
        mpfr_set_inf(d, 1);
    for (unsigned long k = depth; k > 0; k--) {
        mpfr_rnd_t direction = k % 2 ? opposite(side) : side;
        mpfr_ui_div(d, k, d, direction);
        mpfr_div_2ui(d, d, 1, direction);
        mpfr_add(d, d, t, direction);
    }
    mpfr_const_pi(y, opposite(side));
    mpfr_sqrt(y, y, opposite(side));
    mpfr_mul(d, d, y, opposite(side));
    mpfr_sqr(y, t, opposite(side));
    mpfr_neg(y, y, MPFR_RNDN);
    mpfr_exp(y, y, side);
    mpfr_div(y, y, d, side);
    mpfr_clear(d);
}

/* t = erfc(t). MPFR's own is up to 50 times slower between 4 and 32. */
static void apply_erfc(mpfr_ptr t, mpfr_rnd_t side)
{
    if (mpfr_nan_p(t) || mpfr_cmp_ui(t, 4) < 0 || mpfr_cmp_ui(t, 32) > 0) {
        mpfr_erfc(t, t, side);
        return;
    }
    mpfr_t argument;
    mpfr_init2(argument, mpfr_get_prec(t));
    mpfr_swap(argument, t);
    erfc_by_fraction(t, argument, side);
    mpfr_clear(argument);
}

static void complementary_erf(mpfr_ptr y, mpfr_srcptr x, mpfr_srcptr unused, mpfr_rnd_t side)
{
    (void)unused;
    mpfr_set(y, x, opposite(side));
    apply_erfc(y, side);
}

/* x * erfc(-x / sqrt 2) / 2. On either side of 0, the result grows with |x| / sqrt 2. */
static void gelu(mpfr_ptr y, mpfr_srcptr x, mpfr_srcptr unused, mpfr_rnd_t side)
{
    (void)unused;
    mpfr_sqrt_ui(y, 2, opposite(side));
    mpfr_div(y, x, y, side_for_sign(x, side));
    mpfr_neg(y, y, MPFR_RNDN);
    apply_erfc(y, side_for_sign(x, side));
    mpfr_div_2ui(y, y, 1, side_for_sign(x, side));
    apply_gate(y, x, side);
}

/* x * (1 + tanh u) / 2 = x * sigmoid(2u), where 2u = x * c and c = sqrt(8 / pi) (1 + 0.044715 x^2).
 * On either side of 0, the result grows with c. */
static void gelu_tanh(mpfr_ptr y, mpfr_srcptr x, mpfr_srcptr unused, mpfr_rnd_t side)
{
    (void)unused;
    mpfr_t root;
    mpfr_init2(root, mpfr_get_prec(y));
    mpfr_const_pi(root, opposite(side));
    mpfr_ui_div(root, 8, root, side);
    mpfr_sqrt(root, root, side);
    mpfr_sqr(y, x, side);
    mpfr_mul_ui(y, y, 44715, side);
    mpfr_div_ui(y, y, 1000000, side);
    mpfr_add_ui(y, y, 1, side);
    mpfr_mul(y, y, root, side);
    mpfr_clear(root);

    mpfr_mul(y, y, x, side_for_sign(x, side));
    apply_sigmoid(y, side_for_sign(x, side));
    apply_gate(y, x, side);
}

/* larger + log1p(exp(smaller - larger)). */
static void logaddexp(mpfr_ptr y, mpfr_srcptr a, mpfr_srcptr b, mpfr_rnd_t side)
{
    if (mpfr_unordered_p(a, b)) {
        mpfr_set_nan(y);
        return;
    }
    mpfr_srcptr larger = mpfr_less_p(a, b) ? b : a;
    mpfr_srcptr smaller = larger == a ? b : a;
    if (mpfr_inf_p(larger)) {
        mpfr_set(y, larger, side);
        return;
    }
    mpfr_sub(y, smaller, larger, side);
    mpfr_exp(y, y, side);
    mpfr_log1p(y, y, side);
    if (!mpfr_zero_p(larger)) /* -0 + 0 would be -0 when rounding down; log(1) is +0 */
        mpfr_add(y, y, larger, side);
}

static void softplus(mpfr_ptr y, mpfr_srcptr x, mpfr_srcptr unused, mpfr_rnd_t side)
{
    (void)unused;
    MPFR_DECL_INIT(zero, 2);
    mpfr_set_zero(zero, 1);
    logaddexp(y, x, zero, side);
}

static void logsigmoid(mpfr_ptr y, mpfr_srcptr x, mpfr_srcptr unused, mpfr_rnd_t side)
{
    mpfr_t negated;
    mpfr_init2(negated, mpfr_get_prec(x));
    mpfr_neg(negated, x, MPFR_RNDN);
    softplus(y, negated, unused, opposite(side));
    mpfr_neg(y, y, MPFR_RNDN);
    mpfr_clear(negated);
}

static void mish(mpfr_ptr y, mpfr_srcptr x, mpfr_srcptr unused, mpfr_rnd_t side)
{
    softplus(y, x, unused, side_for_sign(x, side));
    mpfr_tanh(y, y, side_for_sign(x, side));
    apply_gate(y, x, side);
}

/* log(x / (1 - x)), which is NaN outside [0, 1]. */
static void logit(mpfr_ptr y, mpfr_srcptr x, mpfr_srcptr unused, mpfr_rnd_t side)
{
    (void)unused;
    mpfr_ui_sub(y, 1, x, opposite(side));
    if (mpfr_zero_p(y))
        mpfr_set_zero(y, 1);
    mpfr_div(y, x, y, side);
    mpfr_log(y, y, side);
}

/* Newton's method in long double. erf is concave, so from below it rises to the root. */
static long double erfinv_start(long double size)
{
    long double half_root_pi = sqrtl(atanl(1));
    long double x = half_root_pi * sqrtl(-log1pl(-size * size));
    long double step;
    do {
        step = (size < 0.5L ? size - erfl(x) : erfcl(x) - (1 - size)) * half_root_pi * expl(x * x);
        x += step;
    } while (fabsl(step) > x * 0x1p-40L);
    return x;
}

/* Newton's method again, until erf itself shows that y is a bound. Each step ends a little to that
 * side. erf flattens by up to 2^53 on the way to 1, so it takes 64 bits more. */
static void erfinv(mpfr_ptr y, mpfr_srcptr x, mpfr_srcptr unused, mpfr_rnd_t side)
{
    (void)unused;
    if (!mpfr_regular_p(x) || mpfr_cmpabs_ui(x, 1) >= 0) {
        mpfr_atanh(y, x, side); /* the same zeros, infinities and NaNs */
        return;
    }
    mpfr_t excess;
    mpfr_t slope;
    mpfr_inits2(mpfr_get_prec(y) + 64, excess, slope, (mpfr_ptr)0);
    long double value = mpfr_get_ld(x, MPFR_RNDN);
    mpfr_set_ld(y, copysignl(erfinv_start(fabsl(value)), value), MPFR_RNDN);
    for (bool settled = false;;) {
        mpfr_erf(excess, y, opposite(side));
        mpfr_sub(excess, excess, x, opposite(side));
        if (settled && mpfr_sgn(excess) == (side == MPFR_RNDU ? 1 : -1))
            break;
        mpfr_sqr(slope, y, MPFR_RNDN);
        mpfr_exp(slope, slope, MPFR_RNDN);
        mpfr_mul(excess, excess, slope, MPFR_RNDN);
        mpfr_const_pi(slope, MPFR_RNDN);
        mpfr_sqrt(slope, slope, MPFR_RNDN);
        mpfr_mul(excess, excess, slope, MPFR_RNDN);
        mpfr_div_2ui(excess, excess, 1, MPFR_RNDN);
        settled = mpfr_zero_p(excess) ||
                  2 * (mpfr_get_exp(y) - mpfr_get_exp(excess)) > mpfr_get_prec(y) + 8;
        mpfr_sub(y, y, excess, side);
        (side == MPFR_RNDU ? mpfr_nextabove : mpfr_nextbelow)(y);
    }
    mpfr_clears(excess, slope, (mpfr_ptr)0);
}

static const oracle_function FUNCTIONS[] = {
    {"convert", .unary = convert},
    {"sqrt", .unary = mpfr_sqrt},
    {"rsqrt", .unary = rsqrt},
    {"cbrt", .unary = mpfr_cbrt},
    {"exp", .unary = mpfr_exp},
    {"exp2", .unary = mpfr_exp2},
    {"exp10", .unary = mpfr_exp10},
    {"expm1", .unary = mpfr_expm1},
    {"log", .unary = mpfr_log},
    {"log2", .unary = mpfr_log2},
    {"log10", .unary = mpfr_log10},
    {"log1p", .unary = mpfr_log1p},
    {"sin", .unary = mpfr_sin},
    {"cos", .unary = mpfr_cos},
    {"tan", .unary = mpfr_tan},
    {"asin", .unary = mpfr_asin},
    {"acos", .unary = mpfr_acos},
    {"atan", .unary = mpfr_atan},
    {"sinh", .unary = mpfr_sinh},
    {"cosh", .unary = mpfr_cosh},
    {"tanh", .unary = mpfr_tanh},
    {"asinh", .unary = mpfr_asinh},
    {"acosh", .unary = mpfr_acosh},
    {"atanh", .unary = mpfr_atanh},
    {"erf", .unary = mpfr_erf},
    {"lgamma", .unary = log_gamma},
    {"tgamma", .unary = mpfr_gamma},
    {"digamma", .unary = mpfr_digamma},
    {"minimum", .binary = minimum},
    {"maximum", .binary = maximum},
    {"pow", .binary = mpfr_pow},
    {"atan2", .binary = mpfr_atan2},
    {"hypot", .binary = mpfr_hypot},
    {"sigmoid", .bound = sigmoid},
    {"erfc", .bound = complementary_erf},
    {"erfinv", .bound = erfinv},
    {"silu", .bound = silu},
    {"gelu", .bound = gelu},
    {"gelu_tanh", .bound = gelu_tanh},
    {"softplus", .bound = softplus},
    {"logsigmoid", .bound = logsigmoid},
    {"mish", .bound = mish},
    {"logit", .bound = logit},
    {"logaddexp", .bound = logaddexp},
};

const oracle_function *oracle_find(const char *name)
{
    for (size_t i = 0; i < sizeof FUNCTIONS / sizeof *FUNCTIONS; i++)
        if (strcmp(FUNCTIONS[i].name, name) == 0)
            return &FUNCTIONS[i];
    return NULL;
}
