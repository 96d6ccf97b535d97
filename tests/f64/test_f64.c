/* The f64 kernels: a sample of the long proof, the error bounds, and the last stage. */
#include "check.h"
#include "src/base/wide/last_stage_f64.h"
#include "support.h"

#include <float.h>
#include <math.h>

static void assert_batch_passes(const subject *s, size_t n, const double *x)
{
    tally t = {0};
    check_batch(s, n, x, NULL, &t);
    cr_assert_eq(t.faults, 0, "%s", s->name);
}

Test(f64, seeded_inputs_keep_the_promise_on_every_target)
{
    for (const subject *s = SUBJECTS; s < SUBJECTS + SUBJECT_COUNT; s++) {
        tally t = {0};
        check_seeded(s, 200000, &t);
        cr_assert_eq(t.faults, 0, "%s", s->name);
    }
}

Test(f64, every_double_beside_an_edge_keeps_the_promise)
{
    enum { WIDTH = 1024 };
    for (const subject *s = SUBJECTS; s < SUBJECTS + SUBJECT_COUNT; s++) {
        for (size_t edge = 0; edge < SUBJECT_EDGES; edge++) {
            double x[WIDTH];
            for (size_t i = 0; i < WIDTH; i++)
                x[i] = f64_from_bits(f64_bits(s->edges[edge]) + i - WIDTH / 2);
            assert_batch_passes(s, WIDTH, x);
        }
    }
}

Test(f64, long_double_is_as_close_as_the_screen_assumes)
{
    MPFR_DECL_INIT(input, DBL_MANT_DIG);
    MPFR_DECL_INIT(exact, 128);
    for (const subject *s = SUBJECTS; s < SUBJECTS + SUBJECT_COUNT; s++) {
        rng r = {6};
        for (int i = 0; i < 10000; i++) {
            double x = subject_input(s, &r);
            mpfr_set_d(input, x, MPFR_RNDN);
            oracle_value(oracle_find(s->name), exact, input, NULL);
            long double want = mpfr_get_ld(exact, MPFR_RNDN);
            bool in_range = (double)want != 0 && isfinite((double)want);
            if (in_range && !(fabsl(s->approximate(x) / want - 1) <= SCREEN_ERROR / 2))
                cr_assert_fail("%s(%a) is %La, not %La", s->name, x, s->approximate(x), want);
        }
    }
}

/* How far the true value is from the middle of the estimate's interval; 1 is at its end. */
static double share_of_bound(const subject *s, double x, estimate e)
{
    MPFR_DECL_INIT(input, DBL_MANT_DIG);
    MPFR_DECL_INIT(rest, 128);
    mpfr_set_d(input, x, MPFR_RNDN);
    oracle_value(oracle_find(s->name), rest, input, NULL);
    mpfr_mul_2si(rest, rest, -e.exponent, MPFR_RNDN);
    mpfr_sub_d(rest, rest, e.high, MPFR_RNDN);
    mpfr_sub_d(rest, rest, e.below, MPFR_RNDN);
    if (e.above == e.below)
        return mpfr_zero_p(rest) ? 0 : INFINITY;
    return fabs(2 * mpfr_get_d(rest, MPFR_RNDN) / (e.above - e.below) - 1);
}

Test(f64, the_first_stage_stays_within_its_error_bound)
{
    for (const subject *s = SUBJECTS; s < SUBJECTS + SUBJECT_COUNT; s++) {
        rng r = {1};
        double worst = 0;
        for (int i = 0; s->first_stage != NULL && i < 30000; i++) {
            double x = subject_input(s, &r);
            estimate e;
            double share = s->first_stage(x, &e) ? share_of_bound(s, x, e) : 0;
            if (!(share < 1))
                cr_assert_fail("%s(%a): the error is %g times the bound", s->name, x, share);
            worst = fmax(worst, share);
        }
        cr_log_info("%s: at most %.2f of the bound", s->name, worst);
        if (s->first_stage != NULL)
            cr_assert_gt(worst, 0.1, "%s: the bound is needlessly wide", s->name);
    }
}

Test(f64, the_first_stage_decides_nearly_every_everyday_input)
{
    enum { COUNT = 200000 };
    for (const subject *s = SUBJECTS; s < SUBJECTS + SUBJECT_COUNT; s++) {
        rng r = {2};
        int undecided = 0;
        for (int i = 0; i < COUNT; i++)
            undecided += subject_is_undecided(s, f64_from_bits(input_uniform(&r, SB_F64, 0, 10)));
        cr_assert_lt(undecided, COUNT / 4000, "%s", s->name);
    }
}

/* Searches for inputs that the first stage cannot decide. They take the even positions, so that
 * each has ordinary neighbours. An empty range stands for the seeded mix. */
static void assert_hard_inputs_pass(const subject *s, double low, double high, size_t count)
{
    double x[CHECK_BATCH];
    rng r = {3};
    for (size_t n = 0; n < 2 * count;) {
        double share = (double)(rng_next(&r) >> 1) * 0x1p-63;
        x[n] = low < high ? low + (high - low) * share : subject_input(s, &r);
        if (n % 2 == 1 || subject_is_undecided(s, x[n]))
            n++;
    }
    assert_batch_passes(s, 2 * count, x);
}

Test(f64, the_last_stage_decides_what_the_first_cannot)
{
    for (const subject *s = SUBJECTS; s < SUBJECTS + SUBJECT_COUNT; s++) {
        if (s->first_stage != NULL) {
            assert_hard_inputs_pass(s, 0, 0, 100);
            assert_hard_inputs_pass(s, s->low, s->high, 20);
        }
    }
}

Test(f64, the_last_stage_decides_subnormal_results)
{
    assert_hard_inputs_pass(subject_find("exp"), -711, -708.4, 20);
    assert_hard_inputs_pass(subject_find("sigmoid"), -711, -708.4, 20);
}

Test(f64, the_last_stage_is_right_by_itself)
{
    static const struct {
        const char *name;
        sbi_last_stage_f64 *run;
    } stages[] = {
        {"rsqrt", sbi_last_rsqrt_f64}, {"exp", sbi_last_exp_f64},
        {"expm1", sbi_last_expm1_f64}, {"log", sbi_last_log_f64},
        {"log1p", sbi_last_log1p_f64}, {"sigmoid", sbi_last_sigmoid_f64},
        {"tanh", sbi_last_tanh_f64},
    };
    for (size_t k = 0; k < SBI_COUNT(stages); k++) {
        const subject *s = subject_find(stages[k].name);
        rng r = {5};
        for (int i = 0; i < 10000; i++) {
            double x = subject_input(s, &r);
            estimate e;
            if (s->first_stage(x, &e))
                assert_bits(SB_F64, f64_bits(stages[k].run(x)),
                            oracle_result(oracle_find(s->name), SB_F64, SB_F64, f64_bits(x), 0),
                            "the last stage of %s(%a)", s->name, x);
        }
    }
}
