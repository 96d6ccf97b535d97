/* Level 1, BLAS's conventions, and the callers' modes. */
#include "storage.h"

#include <math.h>

static void scale_add_and_swap(trial *t)
{
    size_t n = draw_size(t, 200);
    value alpha = draw_scalar(t, false);
    grid x = draw_grid(t, n, 1), y = draw_grid(t, n, 1);
    stored sx = store_vector(t, x), sy = store_vector(t, y);
    DESCRIBE("axpy, scal, swap and copy of %zu", n);
#define PAIR(S) n, sx.data, sx.leading, sy.data, sy.leading
#define SCAL(S) n, S(alpha), sx.data, sx.leading
#define AXPY(S) SCAL(S), sy.data, sy.leading
    CALL(axpy, axpy, AXPY);
    CALL(scal, scal, SCAL);
    CALL(swap, swap, PAIR);
    for (size_t i = 0; i < n; i++) {
        if (alpha.re != 0 || alpha.im != 0)
            y.at[i] = model_times_plus(t->k, alpha, x.at[i], y.at[i]);
        if (sx.leading > 0)
            x.at[i] = model_times(t->k, alpha, x.at[i]);
    }
    assert_holds(t, sx, y);
    assert_holds(t, sy, x);
    CALL(copy, copy, PAIR);
    assert_holds(t, sy, y);
}

static void rotate(trial *t)
{
    size_t n = draw_size(t, 200);
    value c = draw_scalar(t, true), s = draw_scalar(t, true);
    grid x = draw_grid(t, n, 1), y = draw_grid(t, n, 1);
    stored sx = store_vector(t, x), sy = store_vector(t, y);
    DESCRIBE("rot of %zu", n);
#define ROT(S) PAIR(S), c.re, s.re
    if (t->k.is_complex)
        t->k.single ? cblas_csrot(ROT()) : cblas_zdrot(ROT());
    else
        CALL_REAL(rot, ROT);
    for (size_t i = 0; i < n; i++) {
        value before = x.at[i];
        x.at[i] = model_times_plus(t->k, c, before, model_times(t->k, s, y.at[i]));
        y.at[i] = model_times_plus(t->k, c, y.at[i], model_times(t->k, (value){-s.re, 0}, before));
    }
    assert_holds(t, sx, x);
    assert_holds(t, sy, y);
}

static void measure(trial *t)
{
    sb_type type = t->k.single ? SB_F32 : SB_F64;
    size_t n = draw_size(t, t->any_bits ? 9 : 5000);
    grid x = draw_grid(t, n, 1);
    stored sx = store_vector(t, x);
    MPFR_DECL_INIT(sum, 4400);
    MPFR_DECL_INIT(squares, 4400);
    MPFR_DECL_INIT(term, 106);
    mpfr_set_zero(sum, 1);
    mpfr_set_zero(squares, 1);
    size_t largest = 0;
    double most = 0;
    for (size_t i = 0; i < 2 * n; i++) {
        value z = x.at[i / 2];
        mpfr_set_d(term, fabs(i % 2 ? z.im : z.re), MPFR_RNDN);
        mpfr_add(sum, sum, term, MPFR_RNDN);
        mpfr_fma(squares, term, term, squares, MPFR_RNDN);
        double size =
            model_times_plus(t->k, (value){1, 0}, (value){fabs(z.re), 0}, (value){fabs(z.im), 0})
                .re;
        if (i == 0 || size > most) {
            most = size;
            largest = i / 2;
        }
    }
    mpfr_sqrt(squares, squares, MPFR_RNDN);
#define OF(s, d, c, z)                                                                             \
    (t->k.is_complex ? (t->k.single ? c(n, sx.data, sx.leading) : z(n, sx.data, sx.leading))       \
                     : (t->k.single ? s(n, sx.data, sx.leading) : d(n, sx.data, sx.leading)))
    double norm = OF(cblas_snrm2, cblas_dnrm2, cblas_scnrm2, cblas_dznrm2);
    double total = OF(cblas_sasum, cblas_dasum, cblas_scasum, cblas_dzasum);
    size_t index = OF(cblas_isamax, cblas_idamax, cblas_icamax, cblas_izamax);
    assert_bits(type, element_from_double(type, norm), oracle_round(type, squares), "nrm2 of %zu",
                n);
    assert_bits(type, element_from_double(type, total),
                sx.leading > 0 ? oracle_round(type, sum) : 0, "asum of %zu", n);
    cr_assert_eq(index, sx.leading > 0 ? largest : 0);
}

Test(blas, level_one_has_the_same_bits_at_any_increment)
{
    run_trials(600, scale_add_and_swap);
    run_trials(300, rotate);
}

Test(blas, nrm2_and_asum_are_correctly_rounded_and_amax_takes_the_first)
{
    run_trials(600, measure);
}

Test(blas, mixed_dots_round_once)
{
    const float x[] = {0x1p60F, 1, -0x1p60F, 0x1p-24F}, ones[] = {1};
    cr_assert_eq(cblas_dsdot(4, x, 1, ones, 0), 1 + 0x1p-24);
    cr_assert_eq(cblas_sdsdot(4, 0x1p-70F, x, -1, ones, 0), 1 + 0x1p-23F);
    cr_assert_eq(cblas_sdsdot(0, 3, x, 1, ones, 1), 3);
}

Test(blas, every_width_and_prefix_reaches_the_same_routine)
{
    const double x[] = {1, 2, -3, 4, 5, 6};
    const int32_t n = 3, back = -2, one = 1;
    const int64_t wide_n = 3, wide_back = -2, wide_one = 1, two = 2;
    const double dots[] = {
        ddot_(&n, x, &back, x, &one),
        scipy_ddot_(&n, x, &back, x, &one),
        ddot_64_(&wide_n, x, &wide_back, x, &wide_one),
        scipy_ddot_64_(&wide_n, x, &wide_back, x, &wide_one),
        scipy_cblas_ddot(3, x, -2, x, 1),
        cblas_ddot64_(3, x, -2, x, 1),
        cblas_ddot_64(3, x, -2, x, 1),
        scipy_cblas_ddot64_(3, x, -2, x, 1),
    };
    for (size_t i = 0; i < sizeof dots / sizeof *dots; i++)
        cr_assert_eq(dots[i], 5 - 6 - 3);
    cr_assert_eq(idamax_64_(&wide_n, x, &two), 3);

    /* As 32 bits, each of these would be 1. */
    const int64_t negative = 1 - (INT64_C(1) << 32);
    cr_assert_eq(ddot_64_(&negative, x, &wide_one, x, &wide_one), 0);
    cr_assert_eq(cblas_ddot64_(negative, x, 1, x, 1), 0);
}

/* Subnormal inputs and inexact results, so that flushing or another direction would show. */
static void several_routines(void *output)
{
    static const double a[] = {0.1, 0x1p-1060, 0.3, 0.7, 3, 0.9, 1.1, 1.3, 0x1p-1070};
    static const float tiny = 0x1p-140F, x[] = {0.1F, 0.2F};
    double *y = output;
    memcpy(y, a, sizeof a);
    cblas_dtrsm(BY_ROWS, LEFT, UPPER, PLAIN, UNIT, 2, 2, 0.3, a, 2, y, 2);
    cblas_zgemv(BY_ROWS, ADJOINT, 2, 2, a, a, 2, a, 1, a + 4, y + 4, 1);
    y[8] = cblas_dnrm2(2, a + 1, 7);
    memcpy(y + 9, x, sizeof x);
    sscal_(&(int){2}, &tiny, y + 9, &(int){1});
    memcpy(y + 10, a + 2, 2 * sizeof *a);
    cblas_drotg(y + 10, y + 11, y + 12, y + 13);
}

Test(blas, the_callers_mode_changes_nothing)
{
    double expected[14], got[14];
    several_routines(expected);
    assert_same_in_every_mode("BLAS", several_routines, got, SB_F64, 14, got, expected);
}
