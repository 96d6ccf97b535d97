/* The stages of the f64 kernels: the first one's error bound, and the last one. */
#include "plan.h"
#include "stages.h"
#include "support.h"
#include "tools/common/call.h"

#include <math.h>

/* Bit patterns, and the same arguments as doubles. */
typedef struct arguments {
    operands in;
    double x[2];
} arguments;

static plan plan_of(const stages *s)
{
    plan p = plan_for(sb_find_kernel(s->kernel), 1);
    cr_assert_null(plan_lacks(&p), "%s: %s", s->kernel, plan_lacks(&p));
    return p;
}

static arguments arguments_of(operands in)
{
    return (arguments){in, {f64_from_bits(in.a), f64_from_bits(in.b)}};
}

static arguments seeded(const plan *p, uint64_t index)
{
    return arguments_of(case_seeded(p->kernel, index));
}

static arguments uniform(rng *r, double low, double high)
{
    uint64_t a = f64_bits(low + (high - low) * ((double)(rng_next(r) >> 1) * 0x1p-63));
    uint64_t b = f64_bits(low + (high - low) * ((double)(rng_next(r) >> 1) * 0x1p-63));
    return arguments_of((operands){a, b});
}

static void set_true_value(mpfr_ptr y, const plan *p, arguments at)
{
    MPFR_DECL_INIT(a, DBL_MANT_DIG);
    MPFR_DECL_INIT(b, DBL_MANT_DIG);
    oracle_set(a, SB_F64, at.in.a);
    oracle_set(b, SB_F64, at.in.b);
    oracle_value(p->function, y, a, b);
}

static uint64_t nearest(const plan *p, arguments at)
{
    return oracle_result(p->function, SB_F64, SB_F64, at.in.a, at.in.b);
}

Test(f64, long_double_is_as_close_as_the_screen_assumes)
{
    MPFR_DECL_INIT(exact, 128);
    for (size_t k = 0; k < sb_kernel_count(); k++) {
        plan p = plan_for(sb_kernel_at(k), 1);
        const double_function *f = p.kernel->result_class == SB_FAST ? NULL : p.doubles;
        for (uint64_t i = 0; f && (f->of_one || f->of_two) && i < 10000; i++) {
            arguments at = seeded(&p, i);
            set_true_value(exact, &p, at);
            long double want = mpfr_get_ld(exact, MPFR_RNDN);
            long double got = f->of_one ? f->of_one(at.x[0]) : f->of_two(at.x[0], at.x[1]);
            bool in_range = (double)want != 0 && isfinite((double)want);
            if (in_range && !(fabsl(got / want - 1) <= LONG_DOUBLE_ERROR / 2))
                cr_assert_fail("%s(%a, %a) is %La, not %La", f->name, at.x[0], at.x[1], got, want);
        }
    }
}

/* How far the true value is from the middle of the estimate's interval; 1 is at its end. */
static double share_of_bound(const plan *p, arguments at, estimate e)
{
    MPFR_DECL_INIT(rest, 128);
    set_true_value(rest, p, at);
    mpfr_mul_2si(rest, rest, -e.exponent, MPFR_RNDN);
    mpfr_sub_d(rest, rest, e.high, MPFR_RNDN);
    mpfr_sub_d(rest, rest, e.below, MPFR_RNDN);
    if (e.above == e.below)
        return mpfr_zero_p(rest) ? 0 : INFINITY;
    return fabs(2 * mpfr_get_d(rest, MPFR_RNDN) / (e.above - e.below) - 1);
}

Test(f64, the_first_stage_stays_within_its_error_bound)
{
    const stages *s;
    for (size_t k = 0; (s = stages_at(k)) != NULL; k++) {
        plan p = plan_of(s);
        double worst = 0;
        for (uint64_t i = 0; i < 30000; i++) {
            arguments at = seeded(&p, i);
            estimate e;
            double share = s->first(at.x, &e) ? share_of_bound(&p, at, e) : 0;
            if (!(share < 1))
                cr_assert_fail("%s(%a, %a): the error is %g times the bound", s->kernel, at.x[0],
                               at.x[1], share);
            worst = fmax(worst, share);
        }
        cr_log_info("%s: at most %.2f of the bound", s->kernel, worst);
        cr_assert_gt(worst, 0.1, "%s: the bound is needlessly wide", s->kernel);
    }
}

Test(f64, the_first_stage_decides_nearly_every_everyday_input)
{
    enum { COUNT = 200000 };
    const stages *s;
    for (size_t k = 0; (s = stages_at(k)) != NULL; k++) {
        rng r = {2};
        int open = 0;
        for (int i = 0; i < COUNT; i++)
            open += is_left_open(s, uniform(&r, 0, 10).x);
        cr_assert_lt(open, COUNT / 4000, "%s", s->kernel);
    }
}

/* Searches for inputs that the first stage leaves open. They take the even positions, so that each
 * has ordinary neighbours. An empty range stands for the seeded and the constructed inputs. */
static void assert_open_inputs_pass(const stages *s, double low, double high, size_t count)
{
    plan p = plan_of(s);
    uint64_t a[BLOCK];
    uint64_t b[BLOCK];
    uint64_t expected[BLOCK];
    rng r = {3};
    for (size_t n = 0, tried = 0; n < 2 * count; tried++) {
        if (tried > 100000000)
            cr_assert_fail("%s: too few are open in [%g, %g]", s->kernel, low, high);
        arguments at = low < high       ? uniform(&r, low, high)
                       : tried % 4 == 0 ? arguments_of(case_constructed(p.kernel, tried))
                                        : seeded(&p, tried);
        if (n % 2 == 1 || is_left_open(s, at.x)) {
            a[n] = at.in.a;
            b[n] = at.in.b;
            expected[n++] = nearest(&p, at);
        }
    }
    for (size_t t = 0; use_target(t); t++) {
        uint64_t y[BLOCK];
        call_contiguous(p.kernel, 2 * count, a, b, y);
        assert_same_bits(SB_F64, 2 * count, y, expected, "%s in [%g, %g]", s->kernel, low, high);
    }
}

Test(f64, the_last_stage_decides_what_the_first_cannot)
{
    const stages *s;
    for (size_t k = 0; (s = stages_at(k)) != NULL; k++) {
        const double_function *f = plan_of(s).doubles;
        char word[32];
        (void)snprintf(word, sizeof word, " %s ", f->name);
        /* These leave fewer than one everyday input in 100,000 open. */
        bool rarely = strstr(" cbrt hypot asin acos atan atan2 tgamma ", word) != NULL;
        assert_open_inputs_pass(s, 0, 0, rarely ? 10 : 100);
        if (!rarely)
            assert_open_inputs_pass(s, f->low, f->high, 20);
    }
}

Test(f64, the_last_stage_decides_subnormal_results_and_huge_angles)
{
    static const struct {
        const char *kernel;
        double low, high;
    } ranges[] = {
        {"exp_f64", -711, -708.4},      {"sigmoid_f64", -711, -708.4},
        {"softplus_f64", -711, -708.4}, {"exp2_f64", -1025, -1022},
        {"exp10_f64", -308.5, -307.7},  {"erfc_f64", 26.55, 26.6},
        {"silu_f64", -717, -715},       {"mish_f64", -717, -715},
        {"gelu_f64", -37.7, -37.62},    {"gelu_tanh_f64", -21.2, -21.18},
        {"erf_f64", 0, DBL_MIN},        {"sin_f64", 0x1p28, 0x1p40},
        {"cos_f64", 1e100, 1e101},      {"tan_f64", 1e308, DBL_MAX},
    };
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++) {
        size_t k = 0;
        while (strcmp(stages_at(k)->kernel, ranges[i].kernel) != 0)
            k++;
        assert_open_inputs_pass(stages_at(k), ranges[i].low, ranges[i].high, 20);
    }
}

Test(f64, the_last_stage_is_right_by_itself)
{
    const stages *s;
    for (size_t k = 0; (s = stages_at(k)) != NULL; k++) {
        plan p = plan_of(s);
        for (uint64_t i = 0; i < 10000; i++) {
            arguments at = seeded(&p, i);
            estimate e;
            if (!s->first(at.x, &e))
                continue;
            double y = s->last.of_one ? s->last.of_one(at.x[0]) : s->last.of_two(at.x[0], at.x[1]);
            assert_bits(SB_F64, f64_bits(y), nearest(&p, at), "the last stage of %s(%a, %a)",
                        s->kernel, at.x[0], at.x[1]);
        }
    }
}
