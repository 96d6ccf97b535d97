/* What kernels/functions.h says of each function, against MPFR. A law must be listed exactly if it
 * holds, so a wrong entry fails and so does a missing one. */
#include "sample.h"

#include <float.h>

enum { PRECISION = 400, POINTS = 41 };

/* In rising order, and symmetric about 0. */
static double point(int i)
{
    static const double sizes[POINTS / 2] = {0x1p-140, 0x1p-30, 0.01, 0.1, 0.3, 0.5, 0.7,
                                             0.99,     1.01,    1.3,  1.6, 2,   2.9, 3.3,
                                             4.5,      5.9,     7.1,  13,  21,  40};
    int k = i - POINTS / 2;
    return k == 0 ? 0 : copysign(sizes[abs(k) - 1], k);
}

static const double SECOND_ARGUMENTS[] = {-2.5, -1, 0.75, 3};
enum { SECOND_COUNT = sizeof SECOND_ARGUMENTS / sizeof *SECOND_ARGUMENTS };

/* f(a + turns * 2 pi, b) - minus, to about double precision. */
static double value_less(const sb_kernel *kernel, double a, int turns, double b, double minus)
{
    MPFR_DECL_INIT(first, PRECISION);
    MPFR_DECL_INIT(second, PRECISION);
    MPFR_DECL_INIT(y, PRECISION);
    mpfr_const_pi(first, MPFR_RNDN);
    mpfr_mul_si(first, first, 2L * turns, MPFR_RNDN);
    mpfr_add_d(first, first, a, MPFR_RNDN);
    mpfr_set_d(second, b, MPFR_RNDN);
    oracle_value(oracle_of(kernel), y, first, second);
    mpfr_sub_d(y, y, minus, MPFR_RNDN);
    return mpfr_get_d(y, MPFR_RNDN);
}

static double value(const sb_kernel *kernel, double a, double b)
{
    return value_less(kernel, a, 0, b, 0);
}

static bool is_same(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

/* The laws that the function breaks at point i, or on the way there from the point before. */
static unsigned laws_broken(const sb_kernel *kernel, int i, double b)
{
    double x = point(i);
    double y = value(kernel, x, b);
    double mirrored = value(kernel, -x, b);
    double before = i > 0 ? value(kernel, point(i - 1), b) : NAN;
    double excess = value_less(kernel, x, 0, b, x / 2);
    bool is_gate = !isnan(y) && (y / x >= 0 && y / x <= 1) && (x > -40 || y / x < 0x1p-40) &&
                   (x < 40 || y / x > 1 - 0x1p-40);
    bool is_tiny = x != 0 && fabs(x) <= 0x1p-30;
    return (x != 0 && !is_same(mirrored, -y) ? ODD : 0) | (!is_same(mirrored, y) ? EVEN : 0) |
           (y < before ? RISING : 0) | (y > before ? FALLING : 0) |
           (kernel->arity == 1 || !is_same(value(kernel, b, x), y) ? SYMMETRIC : 0) |
           (!(fabs(value_less(kernel, x, 1, b, y)) <= 0x1p-40 * (1 + fabs(y))) ? PERIODIC : 0) |
           (fabs(y) > 1 ? WITHIN_ONE : 0) | (x != 0 && !is_gate ? GATED : 0) |
           (is_tiny && !(excess > 0 && excess < x * x) ? HALF_GATE : 0) |
           (x < 0 && x == rint(x) && (isfinite(y) || !isfinite(value(kernel, x + 0.5, b))) ? POLES
                                                                                           : 0) |
           (kernel->arity == 1 || (y != x && y != b) ? EXACT : 0);
}

/* Each function once: its correctly rounded f32 kernel, or one conversion. */
static bool stands_for_function(const sb_kernel *kernel)
{
    return kernel->result_class != SB_FAST && kernel->input_type == SB_F32 &&
           sb_type_size(kernel->output_type) >= sizeof(float);
}

Test(list, each_function_has_exactly_the_laws_that_are_listed)
{
    for (size_t k = 0; k < sb_kernel_count(); k++) {
        const sb_kernel *kernel = sb_kernel_at(k);
        if (!stands_for_function(kernel))
            continue;
        unsigned laws = TWO_TRIES - 1;
        for (size_t j = 0; j < (kernel->arity == 1 ? 1 : SECOND_COUNT); j++)
            for (int i = 0; i < POINTS; i++)
                laws &= ~laws_broken(kernel, i, SECOND_ARGUMENTS[j]);
        unsigned listed = facts_of(kernel->function)->laws & (TWO_TRIES - 1);
        cr_expect_eq(listed, laws, "%s is listed with the laws 0x%x, but has 0x%x",
                     kernel->function, listed, laws);
    }
}

static bool gives_nan(const sb_kernel *kernel, double x)
{
    for (size_t j = 0; j < SECOND_COUNT; j++)
        if (isnan(value(kernel, x, SECOND_ARGUMENTS[j])))
            return true;
    return false;
}

Test(list, each_function_is_a_number_inside_its_domain_and_nan_just_outside)
{
    for (size_t k = 0; k < sb_kernel_count(); k++) {
        const sb_kernel *kernel = sb_kernel_at(k);
        const function_facts *f = facts_of(kernel->function);
        double x[POINTS + 4] = {fmax(f->low, -FLT_MAX), fmin(f->high, FLT_MAX)};
        x[2] = nextafter(x[0], -INFINITY);
        x[3] = nextafter(x[1], INFINITY);
        for (int i = 0; i < POINTS; i++)
            x[4 + i] = point(i);
        for (int i = 0; stands_for_function(kernel) && i < POINTS + 4; i++) {
            bool is_pole = (f->laws & POLES) && x[i] < 0 && x[i] == rint(x[i]);
            if (!is_pole && gives_nan(kernel, x[i]) != (x[i] < f->low || x[i] > f->high))
                cr_expect_fail("the domain of %s is wrong about %a", f->name, x[i]);
        }
    }
}
