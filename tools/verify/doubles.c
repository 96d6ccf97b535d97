#include "doubles.h"

#include "oracle.h"
#include "tools/common/inputs.h"

#include <math.h>

static long double long_rsqrt(long double x)
{
    return 1 / sqrtl(x);
}

static long double long_sigmoid(long double x)
{
    return 1 / (1 + expl(-x));
}

static long double long_logit(long double x)
{
    return x < 0.25 ? logl(x / (1 - x)) : log1pl((2 * x - 1) / (1 - x));
}

static long double long_softplus(long double x)
{
    return fmaxl(x, 0) + log1pl(expl(-fabsl(x)));
}

static long double long_logsigmoid(long double x)
{
    return -long_softplus(-x);
}

/* x times a gate, which wins at -inf. */
static long double gated(long double x, long double gate)
{
    return gate == 0 ? -0.0 : x * gate;
}

static long double long_silu(long double x)
{
    return gated(x, long_sigmoid(x));
}

static long double long_mish(long double x)
{
    return gated(x, tanhl(long_softplus(x)));
}

/* A gate magnifies the error of its argument, so that is made in MPFR: `rest` is what it lacks. */
static long double split(mpfr_ptr t, long double *rest)
{
    double head = mpfr_get_d(t, MPFR_RNDN);
    mpfr_sub_d(t, t, head, MPFR_RNDN);
    *rest = mpfr_get_d(t, MPFR_RNDN);
    return head;
}

static long double long_gelu(long double x)
{
    if (!(fabsl(x) > 0.5 && fabsl(x) < 40))
        return gated(x, erfcl(-x / sqrtl(2)) / 2);
    MPFR_DECL_INIT(t, 100);
    long double rest;
    mpfr_sqrt_ui(t, 2, MPFR_RNDN);
    mpfr_mul_d(t, t, (double)-x / 2, MPFR_RNDN);
    long double head = split(t, &rest);
    return x * (erfcl(head) - rest * M_2_SQRTPI * expl(-head * head)) / 2;
}

static long double long_gelu_tanh(long double x)
{
    if (!(fabsl(x) > 0.5 && fabsl(x) < 40))
        return gated(x, long_sigmoid(sqrtl(2 / atanl(1)) * x * (1 + 0.044715L * x * x)));
    MPFR_DECL_INIT(t, 100);
    MPFR_DECL_INIT(scale, 100);
    long double rest;
    mpfr_const_pi(scale, MPFR_RNDN);
    mpfr_ui_div(scale, 8, scale, MPFR_RNDN);
    mpfr_sqrt(scale, scale, MPFR_RNDN);
    mpfr_set_d(t, (double)x, MPFR_RNDN);
    mpfr_mul(scale, scale, t, MPFR_RNDN);
    mpfr_sqr(t, t, MPFR_RNDN);
    mpfr_mul_ui(t, t, 44715, MPFR_RNDN);
    mpfr_div_ui(t, t, 1000000, MPFR_RNDN);
    mpfr_fma(t, t, scale, scale, MPFR_RNDN);
    long double e = expl(-split(t, &rest));
    return isinf(e) ? -0.0 : x / (1 + (e - e * rest));
}

static long double long_logaddexp(long double a, long double b)
{
    long double most = a > b ? a : b;
    long double least = a > b ? b : a;
    long double d = least - most;
    if (!isfinite(d))
        return a == b ? a : isnan(d) ? d : most + 0;
    long double from_most = least - d;
    long double rest = (least - (d + from_most)) + (from_most - most);
    long double e = expl(d);
    long double term = log1pl(e + e * rest);
    if (term <= fabsl(most + term))
        return most + term;
    /* They cancel. */
    MPFR_DECL_INIT(x, DBL_MANT_DIG);
    MPFR_DECL_INIT(y, DBL_MANT_DIG);
    MPFR_DECL_INIT(sum, LDBL_MANT_DIG + 2);
    mpfr_set_d(x, (double)a, MPFR_RNDN);
    mpfr_set_d(y, (double)b, MPFR_RNDN);
    oracle_value(oracle_find("logaddexp"), sum, x, y);
    return mpfr_get_ld(sum, MPFR_RNDN);
}

static long double long_minimum(long double a, long double b)
{
    return isnan(a) || a < b || (a == b && signbit(a)) ? a : b;
}

static long double long_maximum(long double a, long double b)
{
    return -long_minimum(-a, -b);
}

/* clang-format off */
static const double_function FUNCTIONS[] = {
    {"sqrt", sqrtl, NULL, 0, 16, {DBL_MIN, DBL_MAX, 2, 4}},
    {"rsqrt", long_rsqrt, NULL, 0, 16, {DBL_MIN, DBL_MAX, 0x1p-1000, 4}},
    {"exp", expl, NULL, -747, 711, {-745.1332191019412, -708.3964185322641, 708, 709.782712893384}},
    {"expm1", expm1l, NULL, -45, 45, {-37.42994775023705, 0.0013538, -0.0013538, 709.782712893384}},
    {"log", logl, NULL, 0, 4, {DBL_MIN, DBL_MAX, 0x1.6a8p-1, 1 - 3.0 / 1024}},
    {"log1p", log1pl, NULL, -1, 4, {-1, DBL_MAX, 0x1p-10, -0x1p-10}},
    {"sigmoid", long_sigmoid, NULL, -747, 45,
     {-745.1332191019412, -708.3964185322641, -88.72283911167299, 37.42994775023705}},
    {"tanh", tanhl, NULL, -21, 21, {0x1p-27, 0.0006769, 18.714973875118524, 19.061547465398494}},
    {"exp2", exp2l, NULL, -1080, 1030, {-1075, -1022, 1021, 1024}},
    {"exp10", exp10l, NULL, -326, 310, {-323.60724533877976, -307.6526555685888, 23, 308.25471555991675}},
    {"log2", log2l, NULL, 0, 4, {DBL_MIN, DBL_MAX, 0x1.6a8p-1, 1 - 3.0 / 1024}},
    {"log10", log10l, NULL, 0, 4, {DBL_MIN, DBL_MAX, 1e22, 1 - 3.0 / 1024}},
    {"cbrt", cbrtl, NULL, -8, 8, {DBL_MIN, DBL_MAX, 0x1p-300, 0x1p300}},
    {"sin", sinl, NULL, -100, 100, {0x1p-27, M_PI, 0x1p28, 0x1.6ac5b262ca1ffp850}},
    {"cos", cosl, NULL, -100, 100, {M_PI_2 - M_PI / 512, M_PI_2, 0x1p28, 0x1.6ac5b262ca1ffp849}},
    {"tan", tanl, NULL, -100, 100, {M_PI / 512, M_PI_2, 0x1p28, 0x1.6ac5b262ca1ffp849}},
    {"asin", asinl, NULL, -1, 1, {0x1p-27, 1.0 / 256, M_SQRT1_2, -1}},
    {"acos", acosl, NULL, -1, 1, {1, -1.0 / 256, M_SQRT1_2, -1}},
    {"atan", atanl, NULL, -4, 4, {0x1p-27, 1.0 / 128, 0x1.d02967c31cdb5p53, 0x1p60}},
    {"sinh", sinhl, NULL, -712, 712, {0x1p-27, 0.0013538, 44.36, 710.4758600739439}},
    {"cosh", coshl, NULL, -712, 712, {0x1p-26, 709, 44.36, 710.4758600739439}},
    {"asinh", asinhl, NULL, -4, 4, {0x1p-27, 3.0 / 1024, 0x1p100, DBL_MAX}},
    {"acosh", acoshl, NULL, 1, 4, {1, M_SQRT2, 0x1p100, DBL_MAX}},
    {"atanh", atanhl, NULL, -1, 1, {0x1p-27, 3.0 / 2048, 0.5, -1}},
    {"erf", erfl, NULL, -6.5, 6.5, {DBL_MIN, 0x1p-300, 1.0 / 32, 5.95}},
    {"erfc", erfcl, NULL, -6.5, 28, {-5.95, 1.0 / 32, 26.54325845425098, 27.226017111108362}},
    {"erfinv", NULL, NULL, -1, 1, {DBL_MIN, 0x1p-300, 0.9, -1}},
    {"lgamma", NULL, NULL, -24, 24, {2, -2.4570247382208006, -16, 0x1.754d9278b51a7p+1014}},
    {"tgamma", NULL, NULL, -190, 175, {0x1p-1024, -171, -178, 171.62437695630271}},
    {"digamma", NULL, NULL, -24, 24, {0x1p-110, 1.4616321449683622, -0.50408300826445541, -16}},
    {"logit", long_logit, NULL, 0, 1, {DBL_MIN, 0.5, 0.5 + 0x1p-28, 1}},
    {"softplus", long_softplus, NULL, -747, 45, {-745.1332191019412, -708.3964185322641, -88.72283911167299, 33.27}},
    {"logsigmoid", long_logsigmoid, NULL, -45, 747, {745.1332191019412, 708.3964185322641, 88.72283911167299, -40}},
    {"silu", long_silu, NULL, -755, 45, {-751.7556, -714.9686, 2 * DBL_MIN, 0x1p-100}},
    {"gelu", long_gelu, NULL, -39, 9, {-38.58, -37.615, 2 * DBL_MIN, 8.5}},
    {"gelu_tanh", long_gelu_tanh, NULL, -22, 8, {-21.547, -21.176, 2 * DBL_MIN, 0x1p-100}},
    {"mish", long_mish, NULL, -755, 25, {-751.7556, -88.72283911167299, 2 * DBL_MIN, 19.06}},
    {"pow", NULL, powl, 0, 10, {0}},
    {"atan2", NULL, atan2l, -10, 10, {0}},
    {"hypot", NULL, hypotl, -10, 10, {0}},
    {"logaddexp", NULL, long_logaddexp, -10, 10, {0}},
    {"minimum", NULL, long_minimum, -10, 10, {0}},
    {"maximum", NULL, long_maximum, -10, 10, {0}},
};
/* clang-format on */

const double_function *double_function_find(const char *name)
{
    static _Thread_local size_t last; /* each input asks anew */
    const size_t count = sizeof FUNCTIONS / sizeof *FUNCTIONS;
    for (size_t i = 0; i < count; i++, last = (last + 1) % count)
        if (strcmp(FUNCTIONS[last].name, name) == 0)
            return &FUNCTIONS[last];
    return NULL;
}

/* Uniform in [0, 1). */
static double unit(rng *r)
{
    return (double)(rng_next(r) >> 1) * 0x1p-63;
}

/* Either sign, up to 2^-k in size, with k uniform below `scales`. */
static double offset(rng *r, uint64_t scales)
{
    int k = (int)rng_below(r, scales);
    return ldexp(2 * unit(r) - 1, -k);
}

/* Short series of such numbers are exact, so the next term alone breaks a tie. */
static double few_bits(rng *r)
{
    int width = 1 + (int)rng_below(r, 26);
    int scale = 26 + (int)rng_below(r, 50);
    return ldexp(rint(ldexp(offset(r, 1), width)), -scale);
}

static double any_input(const double_function *f, rng *r)
{
    switch (rng_below(r, 16)) {
    case 0:
        return element_to_double(SB_F64, input_any(r, SB_F64));
    case 1:
        return element_to_double(SB_F64, rng_next(r));
    case 2:
        return few_bits(r);
    case 3:
        return 1 + few_bits(r);
    case 4:
    case 5:
        return element_to_double(SB_F64, input_scaled(r, SB_F64, 60));
    case 6:
        return offset(r, 16);
    case 7:
    case 8:
        return 1 + offset(r, 54);
    case 9:
    case 10:
    case 11: {
        double edge = f->edges[rng_below(r, DOUBLE_EDGES)];
        return edge * (1 + offset(r, 54));
    }
    case 12:
        return 10 * offset(r, 1);
    default:
        return f->low + (f->high - f->low) * unit(r);
    }
}

double double_seeded(const double_function *f, rng *r)
{
    double x = any_input(f, r);
    bool outside_domain = (f->low >= -1 && x < f->low) || (f->high == 1 && x > 1);
    if (!outside_domain || rng_below(r, 16) == 0)
        return x;
    x = fabs(x);
    return x < f->low || (f->high == 1 && x > 1) ? 1 / x : x;
}

uint64_t double_beside_edge(const double_function *f, uint64_t index)
{
    uint64_t edge = element_from_double(SB_F64, f->edges[index / BESIDE_AN_EDGE]);
    return edge + index % BESIDE_AN_EDGE - BESIDE_AN_EDGE / 2;
}
