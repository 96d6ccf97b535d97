/* The drop-in's complex functions: their bits against a model over MPFR, and their accuracy,
 * special values and flags against the C library's long double functions. */
#include "inputs.h"
#include "support.h"

#include <complex.h>
#include <errno.h>
#include <float.h>
#include <math.h>

typedef double complex function(double complex);

static double complex point(double x, double y)
{
    double complex z;
    __real__ z = x;
    __imag__ z = y;
    return z;
}

static double real2(const char *name, double a, double b)
{
    return f64_from_bits(
        oracle_result(oracle_find(name), SB_F64, SB_F64, f64_bits(a), f64_bits(b)));
}

static double real(const char *name, double x)
{
    return real2(name, x, 0);
}

/* The recipes of docs/libm.md, for parts of moderate size that are not 0. */
static double complex model_sqrt(double x, double y)
{
    double t = real("sqrt", (real2("hypot", x, y) + fabs(x)) / 2);
    return x < 0 ? point(fabs(y) / (2 * t), copysign(t, y)) : point(t, y / (2 * t));
}

static double complex model_exp(double x, double y)
{
    return point(real("exp", x) * real("cos", y), real("exp", x) * real("sin", y));
}

static double complex model_log(double x, double y)
{
    return point(real("log", real2("hypot", x, y)), real2("atan2", y, x));
}

static double complex model_sinh(double x, double y)
{
    return point(real("sinh", x) * real("cos", y), real("cosh", x) * real("sin", y));
}

static double complex model_cosh(double x, double y)
{
    return point(real("cosh", x) * real("cos", y), real("sinh", x) * real("sin", y));
}

static double complex model_tanh(double x, double y)
{
    double s = real("sinh", x);
    double c = real("cos", y);
    double d = s * s + c * c;
    return point(s * (real("cosh", x) / d), real("sin", y) * (c / d));
}

static double complex model_asin(double x, double y)
{
    double complex a = model_sqrt(1 - x, -y);
    double complex b = model_sqrt(1 + x, y);
    return point(real2("atan2", x, creal(a) * creal(b) - cimag(a) * cimag(b)),
                 real("asinh", creal(a) * cimag(b) - cimag(a) * creal(b)));
}

static double complex model_acos(double x, double y)
{
    return point(2 * real2("atan2", creal(model_sqrt(1 - x, -y)), creal(model_sqrt(1 + x, y))),
                 -cimag(model_asin(x, y)));
}

/* The inputs have so few bits that 1 - x^2 - y^2 is exact. */
static double complex model_atanh(double x, double y)
{
    double a = fabs(x);
    return point(copysign(real("log1p", 4 * a / ((1 - a) * (1 - a) + y * y)) / 4, x),
                 real2("atan2", 2 * y, 1 - x * x - y * y) / 2);
}

static double complex model_pow(double x, double y)
{
    double complex l = model_log(x, y);
    return model_exp(y * creal(l) - x * cimag(l), y * cimag(l) + x * creal(l));
}

static double complex pow_by_swapped(double complex z)
{
    return cpow(z, point(cimag(z), creal(z)));
}

Test(complex, the_results_are_those_of_the_recipes)
{
    static const struct {
        const char *name;
        function *ours;
        double complex (*model)(double x, double y);
    } rows[] = {{"csqrt", csqrt, model_sqrt},    {"cexp", cexp, model_exp},
                {"clog", clog, model_log},       {"csinh", csinh, model_sinh},
                {"ccosh", ccosh, model_cosh},    {"ctanh", ctanh, model_tanh},
                {"casin", casin, model_asin},    {"cacos", cacos, model_acos},
                {"catanh", catanh, model_atanh}, {"cpow", pow_by_swapped, model_pow}};
    rng r = {15};
    for (size_t i = 0; i < 10000; i++) {
        double x = element_to_double(SB_F16, input_uniform(&r, SB_F16, -10, 10));
        double y = element_to_double(SB_F16, input_uniform(&r, SB_F16, -10, 10));
        double complex got = rows[i % 10].ours(point(x, y));
        double complex expected = rows[i % 10].model(x, y);
        if (x * x + y * y > 4 && x * y != 0)
            assert_same_bits(SB_F64, 2, &got, &expected, "%s(%a, %a)", rows[i % 10].name, x, y);
    }
}

static const struct row {
    const char *name;
    function *ours;
    float complex (*in_float)(float complex);
    long double complex (*reference)(long double complex);
} ROWS[] = {
#define ROW(name)                                                                                  \
    {                                                                                              \
#name, name, name##f, name##l                                                              \
    }
    ROW(cexp),  ROW(clog),  ROW(csqrt),  ROW(csin),   ROW(ccos),
    ROW(ctan),  ROW(csinh), ROW(ccosh),  ROW(ctanh),  ROW(casin),
    ROW(cacos), ROW(catan), ROW(casinh), ROW(cacosh), ROW(catanh),
};
enum { ROW_COUNT = sizeof ROWS / sizeof *ROWS, MOST_ULPS = 6 };

typedef struct call {
    function *ours;
    double complex z, w;
    int flags;
} call;

static void make_call(void *context)
{
    call *c = context;
    c->w = c->ours(c->z);
    c->flags = fetestexcept(FAULTS);
    cr_assert_eq(errno, EILSEQ);
}

static double ulps_between(double got, long double truth)
{
    double nearest = (double)truth;
    if (isnan(got) || isnan(nearest))
        return isnan(got) && isnan(nearest) ? 0 : INFINITY;
    if (got == nearest)
        return 0;
    return (double)(fabsl(got - truth) / ldexpl(DBL_EPSILON, ilogbl(fmaxl(fabsl(truth), DBL_MIN))));
}

/* Annex G leaves a sign open only beside a NaN, or where the angle of an infinity is unknown. */
static void assert_near(const struct row *row, double x, double y, double *worst)
{
    long double complex z;
    __real__ z = x;
    __imag__ z = y;
    feclearexcept(FAULTS);
    long double complex truth = row->reference(z);
    int their_flags = fetestexcept(FE_INVALID | FE_DIVBYZERO);
    feclearexcept(FAULTS);
    double complex w = row->ours(point(x, y));
    int flags = fetestexcept(FAULTS);

    const double got[] = {creal(w), cimag(w)};
    const long double parts[] = {creall(truth), cimagl(truth)};
    bool has_nan = isnan(x) || isnan(y);
    bool signs_open = has_nan || isnan(got[0]) || isnan(got[1]);
    for (size_t i = 0; i < 2; i++) {
        double ulps = ulps_between(fabs(got[i]), fabsl(parts[i]));
        *worst = fmax(*worst, ulps);
        if (ulps > MOST_ULPS || (!signs_open && !signbit(got[i]) != !signbit(parts[i])))
            cr_assert_fail("%s(%a, %a) is (%a, %a), not (%La, %La)", row->name, x, y, got[0],
                           got[1], parts[0], parts[1]);
    }
    double size = fmax(fabs(got[0]), fabs(got[1]));
    bool finite = isfinite(x) && isfinite(y);
    bool vanishes = size < DBL_MIN && (parts[0] != 0 || parts[1] != 0 || row->ours == cexp);
    int expected = has_nan                       ? 0
                   : their_flags != 0 || !finite ? their_flags
                   : isinf(size)                 ? FE_OVERFLOW
                   : vanishes                    ? FE_UNDERFLOW
                                                 : 0;
    if (flags != expected)
        cr_assert_fail("%s(%a, %a) raises %d, not %d", row->name, x, y, flags, expected);
}

static double quiet_input(uint64_t bits)
{
    return element_is_nan(SB_F64, bits) ? NAN : f64_from_bits(bits);
}

Test(complex, each_part_is_accurate_with_annex_gs_special_values_and_flags)
{
    for (const struct row *row = ROWS; row < ROWS + ROW_COUNT; row++) {
        double worst = 0;
        rng r = {16};
        for (size_t i = 0; i < (size_t)INPUT_SPECIALS * INPUT_SPECIALS; i++)
            assert_near(row, quiet_input(input_special(SB_F64, i)),
                        quiet_input(input_special(SB_F64, i / INPUT_SPECIALS)), &worst);
        for (size_t i = 0; i < 100000; i++) {
            double x = quiet_input(dropin_input(&r, SB_F64));
            double y = quiet_input(dropin_input(&r, SB_F64));
            assert_near(row, x, i % 8 == 0 && fabs(x) < 1 ? sqrt(1 - x * x) : y, &worst);
        }
        cr_log_info("%s: at most %.1f ULP", row->name, worst);
    }
}

Test(complex, the_callers_mode_changes_nothing_and_floats_round_the_double_result)
{
    rng r = {17};
    for (size_t i = 0; i < 300 * (size_t)ROW_COUNT; i++) {
        const struct row *row = &ROWS[i % ROW_COUNT];
        double x = quiet_input(dropin_input(&r, SB_F64));
        double y = quiet_input(dropin_input(&r, SB_F64));
        call first = {.ours = row->ours, .z = point(x, y)};
        call other = first;
        fp_mode_run(0, make_call, &first);
        fp_mode_run(1 + i / ROW_COUNT % (QUIET_MODES - 1), make_call, &other);
        assert_same_bits(SB_F64, 2, &other.w, &first.w, "%s(%a, %a)", row->name, x, y);
        cr_assert_eq(other.flags, first.flags);

        volatile float complex narrow = (float complex)first.z;
        float complex got = row->in_float(narrow);
        float complex expected = (float complex)row->ours(narrow);
        assert_same_bits(SB_F32, 2, &got, &expected, "%sf(%a, %a)", row->name, x, y);
    }
}

Test(complex, a_nan_keeps_its_payload)
{
    double missing = f64_from_bits(UINT64_C(0x7ff80000000007a2)); /* R's NA */
    for (const struct row *row = ROWS; row < ROWS + ROW_COUNT; row++) {
        double complex got = row->ours(point(2, missing));
        assert_same_bits(SB_F64, 2, &got, (double[]){missing, missing}, "%s", row->name);
    }
}

Test(complex, powers_of_zero_and_infinity_and_the_polar_parts)
{
    static const double rows[][6] = {
        {0, 0, 0, 0, 1, 0},         {NAN, 1, 0, 0, 1, 0},
        {0, 0, 2, 0, 0, 0},         {0, 0, -2, 0, INFINITY, -0.0},
        {INFINITY, 0, -1, 0, 0, 0}, {INFINITY, 0, 2, 0, INFINITY, 0},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        double complex got = cpow(point(rows[i][0], rows[i][1]), point(rows[i][2], rows[i][3]));
        assert_same_bits(SB_F64, 2, &got, &rows[i][4], "row %zu", i);
    }
    volatile double complex z = point(-0.3, 7e-5);
    assert_bits(SB_F64, f64_bits(cabs(z)), f64_bits(real2("hypot", -0.3, 7e-5)), "cabs");
    assert_bits(SB_F64, f64_bits(carg(z)), f64_bits(real2("atan2", 7e-5, -0.3)), "carg");
}
