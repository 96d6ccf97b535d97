/* Wide arithmetic against MPFR, at the bounds that wide.h states. */
#include "oracle.h"
#include "src/base/wide/wide.h"

#include <criterion/criterion.h>
#include <float.h>
#include <math.h>

enum { PRECISION = 640, SAMPLES = 600 };

static uint64_t next_random(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return state ^ state >> 32;
}

/* A number with an exponent in [low, high]. Runs of zeros and ones exercise the carries. */
static sbi_wide random_wide(int low, int high)
{
    sbi_wide a = {.exponent = low + (int)(next_random() % (uint64_t)(high - low + 1)),
                  .negative = next_random() & 1};
    for (int i = 0; i < SBI_WIDE_LIMBS; i++) {
        uint64_t kind = next_random() % 8;
        a.fraction.limb[i] = kind < 2 ? -kind : next_random();
    }
    a.fraction.limb[SBI_WIDE_LIMBS - 1] |= UINT64_C(1) << 63;
    return a;
}

static void set_exact(mpfr_t y, sbi_wide a)
{
    mpfr_set_zero(y, 1);
    for (int i = 0; i < SBI_WIDE_LIMBS; i++) {
        mpfr_add_ui(y, y, a.fraction.limb[i], MPFR_RNDN);
        mpfr_div_2ui(y, y, 64, MPFR_RNDN);
    }
    mpfr_mul_2si(y, y, a.exponent, MPFR_RNDN);
    mpfr_setsign(y, y, a.negative, MPFR_RNDN);
}

/* The bits to which `got` agrees with `want`. */
static long correct_bits(sbi_wide got, mpfr_t want)
{
    MPFR_DECL_INIT(error, PRECISION);
    set_exact(error, got);
    if (mpfr_equal_p(error, want))
        return PRECISION;
    mpfr_sub(error, error, want, MPFR_RNDN);
    mpfr_div(error, error, want, MPFR_RNDN);
    return mpfr_number_p(error) ? -mpfr_get_exp(error) : 0;
}

typedef struct {
    const char *name;
    sbi_wide (*wide)(sbi_wide);
    int (*exact)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
    int bits;
    int max_exponent;
    bool takes_doubles;
} unary;

static int exact_sigmoid(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t direction)
{
    mpfr_neg(y, x, direction);
    mpfr_exp(y, y, direction);
    mpfr_add_ui(y, y, 1, direction);
    return mpfr_ui_div(y, 1, y, direction);
}

static const unary UNARY[] = {
    {"sqrt", sbi_wide_sqrt, mpfr_sqrt, 248, 2000, false},
    {"rsqrt", sbi_wide_rsqrt, mpfr_rec_sqrt, 200, 2000, false},
    {"cbrt", sbi_wide_cbrt, mpfr_cbrt, 248, 2000, false},
    {"exp", sbi_wide_exp, mpfr_exp, 210, 22, false},
    {"expm1", sbi_wide_expm1, mpfr_expm1, 210, 22, false},
    {"sigmoid", sbi_wide_sigmoid, exact_sigmoid, 208, 21, false},
    {"tanh", sbi_wide_tanh, mpfr_tanh, 208, 21, false},
    {"log", sbi_wide_log, mpfr_log, 210, 2000, false},
    {"log1p", sbi_wide_log1p, mpfr_log1p, 210, 2000, false},
    {"atan", sbi_wide_atan, mpfr_atan, 210, 2000, false},
    {"erf", sbi_wide_erf, mpfr_erf, 210, 12, false},
    {"erfc", sbi_wide_erfc, mpfr_erfc, 160, 11, false},
    {"sin", sbi_wide_sin, mpfr_sin, 180, 128, true},
    {"cos", sbi_wide_cos, mpfr_cos, 180, 128, true},
};

static void check_unary(const unary *f, sbi_wide x)
{
    MPFR_DECL_INIT(want, PRECISION);
    if (f->takes_doubles)
        x = sbi_wide_of(sbi_wide_to_double(x));
    set_exact(want, x);
    f->exact(want, want, MPFR_RNDN);
    if (!mpfr_number_p(want))
        return;
    long bits = correct_bits(f->wide(x), want);
    cr_assert_geq(bits, f->bits, "%s(%a) has %ld correct bits", f->name, sbi_wide_to_odd(x), bits);
}

Test(wide, functions_keep_their_stated_bounds)
{
    for (const unary *f = UNARY; f < UNARY + sizeof UNARY / sizeof *UNARY; f++) {
        for (int whole = -7; whole <= 7; whole++)
            check_unary(f, sbi_wide_of(whole));
        for (int i = 0; i < SAMPLES; i++) {
            check_unary(f, random_wide(-9, 4));
            check_unary(f, random_wide(-300, 0));
            check_unary(f, random_wide(0, f->max_exponent));
            check_unary(f, sbi_wide_add(sbi_wide_of(1), random_wide(-200, -1)));
            check_unary(f, sbi_wide_mul(sbi_wide_pi(), sbi_wide_of(0.5 * i)));
        }
    }
}

static void check_formula(const char *name, sbi_wide got, double a, double b)
{
    MPFR_DECL_INIT(want, 200);
    MPFR_DECL_INIT(x, DBL_MANT_DIG);
    MPFR_DECL_INIT(y, DBL_MANT_DIG);
    mpfr_set_d(x, a, MPFR_RNDN);
    mpfr_set_d(y, b, MPFR_RNDN);
    oracle_value(oracle_find(name), want, x, y);
    long bits = correct_bits(got, want);
    cr_assert_geq(bits, 150, "%s(%a, %a) has %ld correct bits", name, a, b, bits);
}

/* Anywhere between the two, or near either, or near 0. */
static double between(double low, double high)
{
    double near = ldexp((double)(next_random() >> 12), -52 - (int)(next_random() % 2 * 40));
    double x = next_random() & 1 ? low + (high - low) * near : high - (high - low) * near;
    double small = sbi_wide_to_double(random_wide(-53, 0));
    return next_random() % 3 == 0 && small > low && small < high ? small : x;
}

Test(wide, formulas_keep_their_stated_bound)
{
    /* clang-format off */
    static const struct {
        const char *name;
        sbi_wide (*wide)(sbi_wide);
        double low, high;
    } formulas[] = {
        {"exp2", sbi_wide_exp2, -1074, 1023}, {"exp10", sbi_wide_exp10, -323, 308},
        {"log2", sbi_wide_log2, 1, 1e300},    {"log10", sbi_wide_log10, 1e-300, 0.99},
        {"tan", sbi_wide_tan, -1e30, 1.5707963267948966},
        {"asin", sbi_wide_asin, -0.99999999999999989, 0.99999999999999989},
        {"acos", sbi_wide_acos, -0.99999999999999989, 0.99999999999999989},
        {"sinh", sbi_wide_sinh, -710, 710},   {"cosh", sbi_wide_cosh, -710, 710},
        {"asinh", sbi_wide_asinh, -1e300, 9}, {"acosh", sbi_wide_acosh, 1 + DBL_EPSILON, 9},
        {"atanh", sbi_wide_atanh, -0.99999999999999989, 0.99999999999999989},
        {"logit", sbi_wide_logit, 0x1p-54, 0.49999999999999994},
        {"silu", sbi_wide_silu, -750, 256},   {"gelu", sbi_wide_gelu, -38, 20},
        {"mish", sbi_wide_mish, -750, 256},   {"gelu_tanh", sbi_wide_gelu_tanh, -21, 20},
    };
    /* clang-format on */
    for (int i = 0; i < SAMPLES; i++) {
        for (size_t k = 0; k < sizeof formulas / sizeof *formulas; k++) {
            double x = between(formulas[k].low, formulas[k].high);
            check_formula(formulas[k].name, formulas[k].wide(sbi_wide_of(x)), x, 0);
        }
        double a = between(0x1p-54, 9);
        double b = between(-18, 9);
        check_formula("pow", sbi_wide_pow(sbi_wide_of(a), sbi_wide_of(b)), a, b);
        check_formula("atan2", sbi_wide_atan2(sbi_wide_of(-a), sbi_wide_of(b)), -a, b);
        check_formula("logaddexp",
                      sbi_wide_logaddexp(sbi_wide_of(fmax(a, b)), sbi_wide_of(fmin(a, b))), a, b);
    }
}

static void check_rounded_to_odd(const char *name, sbi_wide got, mpfr_t truncated, int inexact)
{
    if (inexact && mpfr_min_prec(truncated) < mpfr_get_prec(truncated))
        (mpfr_signbit(truncated) ? mpfr_nextbelow : mpfr_nextabove)(truncated);
    cr_assert_eq(correct_bits(got, truncated), PRECISION, "%s gave %a", name, sbi_wide_to_odd(got));
}

Test(wide, sums_and_products_round_to_odd_and_quotients_keep_their_bound)
{
    MPFR_DECL_INIT(x, PRECISION);
    MPFR_DECL_INIT(y, PRECISION);
    MPFR_DECL_INIT(z, 256);
    for (int i = 0; i < 50 * SAMPLES; i++) {
        sbi_wide a = random_wide(0, 1);
        sbi_wide b = i % 2 ? random_wide(-400, 400) : random_wide(0, 1);
        set_exact(x, a);
        set_exact(y, b);
        check_rounded_to_odd("add", sbi_wide_add(a, b), z, mpfr_add(z, x, y, MPFR_RNDZ));
        check_rounded_to_odd("sub", sbi_wide_sub(a, b), z, mpfr_sub(z, x, y, MPFR_RNDZ));
        check_rounded_to_odd("mul", sbi_wide_mul(a, b), z, mpfr_mul(z, x, y, MPFR_RNDZ));
        mpfr_div(x, x, y, MPFR_RNDN);
        cr_assert_geq(correct_bits(sbi_wide_div(a, b), x), 248);
    }
}

Test(wide, short_quotients_and_roots_are_exact)
{
    MPFR_DECL_INIT(want, PRECISION);
    for (int i = 0; i < SAMPLES; i++) {
        sbi_wide a = random_wide(-99, 99);
        a.fraction = (sbi_fraction){{0, 0, 0, a.fraction.limb[3]}};
        sbi_wide b = sbi_wide_of(sbi_wide_to_double(random_wide(-99, 99)));
        sbi_wide square = sbi_wide_mul(a, a);
        set_exact(want, a);
        cr_assert_eq(correct_bits(sbi_wide_div(sbi_wide_mul(a, b), b), want), PRECISION);
        cr_assert_eq(correct_bits(sbi_wide_cbrt(sbi_wide_mul(square, a)), want), PRECISION);
        mpfr_abs(want, want, MPFR_RNDN);
        cr_assert_eq(correct_bits(sbi_wide_sqrt(square), want), PRECISION);
    }
}

Test(wide, conversions_round_once_through_underflow_and_overflow)
{
    MPFR_DECL_INIT(exact, PRECISION);
    for (int i = 0; i < 100 * SAMPLES; i++) {
        sbi_wide a = i % 2 ? random_wide(-1080, 1030) : random_wide(-1080, -1015);
        if (i % 3 == 0) /* few bits, so often a tie */
            a.fraction = (sbi_fraction){{0, 0, 0, a.fraction.limb[3] & UINT64_MAX << i % 61}};
        set_exact(exact, a);
        double want = mpfr_get_d(exact, MPFR_RNDN);
        double got = sbi_wide_to_double(a);
        cr_assert(got == want && !signbit(got) == !signbit(want), "%a, not %a", got, want);
        if (isfinite(want))
            cr_assert_eq(sbi_wide_to_double(sbi_wide_of(want)), want);
        double odd = sbi_wide_to_odd(a);
        cr_assert(isnormal(odd) && (odd < 0) == a.negative, "%a", odd);
        cr_assert_eq((float)odd, mpfr_get_flt(exact, MPFR_RNDN), "%a", odd);
    }
}

Test(wide, a_tiny_term_breaks_a_tie)
{
    sbi_wide tiny = sbi_wide_of(DBL_MIN);
    cr_assert_eq((float)sbi_wide_to_odd(sbi_wide_add(sbi_wide_of(0x1.000001p0), tiny)),
                 0x1.000002p0F);
    cr_assert_eq((float)sbi_wide_to_odd(sbi_wide_sub(sbi_wide_of(0x1.000003p0), tiny)),
                 0x1.000002p0F);
}

Test(wide, constants_have_all_their_bits)
{
    MPFR_DECL_INIT(want, PRECISION);
    mpfr_const_pi(want, MPFR_RNDN);
    cr_assert_geq(correct_bits(sbi_wide_pi(), want), 255);
    mpfr_const_log2(want, MPFR_RNDN);
    cr_assert_geq(correct_bits(sbi_wide_ln2(), want), 255);
}
