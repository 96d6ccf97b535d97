/* Results of single lines, against the model. */
#include "model.h"
#include "src/base/target.h"
#include "src/reduce/internal.h"

enum { LONGEST = 20000 };

static const char *const NAMES[OPERATION_COUNT] = {
    "sum", "mean", "dot", "sum_squares", "norm",   "variance",
    "std", "min",  "max", "argmin",      "argmax", "cumsum",
};

static double x[LONGEST];
static double y[LONGEST];

static void check_line(sb_reduce_args args, int kind)
{
    static uint64_t expected[LONGEST];
    static uint64_t got[LONGEST];
    args.result = expected;
    model_reduce(&args);
    args.result = got;
    for (size_t t = 0; use_target(t); t++) {
        if (sb_reduce(&args) != SB_OK)
            cr_assert_fail("%s", sb_last_error());
        assert_same_bits(compared_type(&args), args.operation == SB_CUMSUM ? args.n : 1, got,
                         expected, "%s of %zu %s from %a on, data kind %d", NAMES[args.operation],
                         args.n, sb_type_name(args.type),
                         element_to_double(args.type, element_load(sb_type_size(args.type), x, 0)),
                         kind);
    }
}

/* Half the time, a factor that keeps the ties and the cancellation of x. */
static void fill_operands(rng *r, sb_type type, int kind, size_t n)
{
    fill_data(r, type, kind, n, x);
    fill_data(r, type, kind, n, y);
    if (rng_below(r, 2) == 0) {
        for (size_t i = 0; i < n; i++)
            element_store(sb_type_size(type), y, i, element_from_double(type, -0.5));
    }
}

static void check_every_operation(rng *r, sb_type type, int kind, size_t n)
{
    static const double corrections[] = {0, 1, 1, 0.3, -2, 3};
    fill_operands(r, type, kind, n);
    for (int operation = 0; operation < (n == 0 ? SB_MIN : OPERATION_COUNT); operation++) {
        sb_type result_type = rng_below(r, 2) == 0 ? type : (sb_type)rng_below(r, TYPE_COUNT);
        sb_reduce_args args = line_args((sb_reduction)operation, type, result_type, n, x, y);
        args.correction = corrections[rng_below(r, sizeof corrections / sizeof *corrections)];
        check_line(args, kind);
    }
}

Test(values, short_lines_are_correctly_rounded)
{
    rng r = {1};
    for (int type = 0; type < TYPE_COUNT; type++) {
        for (int kind = 0; kind < DATA_KINDS; kind++) {
            for (size_t n = 0; n <= 70; n++)
                check_every_operation(&r, (sb_type)type, kind, n);
            for (size_t round = 0; round < 100; round++)
                check_every_operation(&r, (sb_type)type, kind, 1 + round % 5);
        }
    }
}

Test(values, long_lines_are_correctly_rounded)
{
    static const size_t lengths[] = {255, 257, 512, 513, 1100, 2500, 8191, 8193, LONGEST};
    rng r = {2};
    for (int type = 0; type < TYPE_COUNT; type++) {
        for (int kind = 0; kind < DATA_KINDS; kind++) {
            check_every_operation(&r, (sb_type)type, kind, lengths[rng_below(&r, 5)]);
            check_every_operation(&r, (sb_type)type, kind, lengths[5 + rng_below(&r, 4)]);
        }
    }
}

Test(values, error_bounds_never_pass_a_wrong_rounding)
{
    rng r = {3};
    for (size_t round = 0; round < 20000; round++) {
        sb_type type = round % 2 == 0 ? SB_F32 : SB_F64;
        size_t n = round % 4 < 2 ? (size_t)4 << rng_below(&r, 5) : 3 + rng_below(&r, 100);
        fill_operands(&r, type, DATA_NEAR_TIE, n);
        check_line(line_args((sb_reduction)(round % 3), type, type, n, x, y), DATA_NEAR_TIE);
    }
}

Test(values, roots_that_are_exact_ties_round_to_even)
{
    /* The legs of a Pythagorean triple whose hypotenuse is odd, and one bit too long for the type.
     */
    for (int type = 0; type < TYPE_COUNT; type++) {
        int precision = element_format_of((sb_type)type).fraction_bits + 1;
        uint64_t a = (uint64_t)sqrt(ldexp(0.95, precision));
        uint64_t b = a * 2 / 5 + (a + a * 2 / 5 + 1) % 2;
        size_t size = sb_type_size((sb_type)type);
        for (uint64_t hair = 0; hair < 2; hair++) {
            element_store(size, x, 0, element_round((sb_type)type, false, a * a - b * b, 0));
            element_store(size, x, 1, element_round((sb_type)type, false, 2 * a * b, 0));
            element_store(size, x, 2, hair);
            cr_assert((a * a + b * b) >> precision == 1 && (a + b) % 2 == 1);
            check_line(line_args(SB_NORM, (sb_type)type, (sb_type)type, 3, x, NULL), 0);
        }
    }
}

static void check_typed_call(sb_reduction operation, sb_type type, size_t n, double got)
{
    sb_reduce_args args = line_args(operation, type, type, n, x, y);
    args.correction = 1;
    assert_bits(type, element_from_double(type, got), model_bits(args), "%s of %zu",
                NAMES[operation], n);
}

/* As the row kernels call it. */
static double internal_result(sbi_goal goal, sb_type type, const void *row)
{
    return sbi_reduce_row(sbi_variant(), &goal, type, row, NULL);
}

static void check_calls_f32(size_t n, const float *a, const float *b)
{
    check_typed_call(SB_SUM, SB_F32, n, sb_sum_f32(n, a));
    check_typed_call(SB_SUM, SB_F32, n,
                     internal_result(sbi_goal_of(SB_SUM, SB_F32, n, 0), SB_F32, a));
    check_typed_call(SB_MEAN, SB_F32, n, sb_mean_f32(n, a));
    check_typed_call(SB_MEAN, SB_F32, n,
                     internal_result(sbi_goal_of(SB_MEAN, SB_F32, n, 0), SB_F32, a));
    check_typed_call(SB_DOT, SB_F32, n, sb_dot_f32(n, a, b));
    check_typed_call(SB_SUM_SQUARES, SB_F32, n, sb_sum_squares_f32(n, a));
    check_typed_call(SB_NORM, SB_F32, n, sb_norm_f32(n, a));
    check_typed_call(SB_VARIANCE, SB_F32, n, sb_variance_f32(n, a, 1));
}

static void check_calls_f64(size_t n)
{
    check_typed_call(SB_SUM, SB_F64, n, sb_sum_f64(n, x));
    check_typed_call(SB_SUM, SB_F64, n,
                     internal_result(sbi_goal_of(SB_SUM, SB_F64, n, 0), SB_F64, x));
    check_typed_call(SB_MEAN, SB_F64, n, sb_mean_f64(n, x));
    check_typed_call(SB_DOT, SB_F64, n, sb_dot_f64(n, x, y));
    check_typed_call(SB_SUM_SQUARES, SB_F64, n, sb_sum_squares_f64(n, x));
    check_typed_call(SB_NORM, SB_F64, n, sb_norm_f64(n, x));
    check_typed_call(SB_VARIANCE, SB_F64, n, sb_variance_f64(n, x, 1));
}

Test(values, typed_calls_are_correctly_rounded)
{
    rng r = {4};
    for (size_t t = 0; use_target(t); t++) {
        for (size_t round = 0; round < 1500; round++) {
            size_t n = round % 500 == 0 ? 17000 : rng_below(&r, 70);
            fill_operands(&r, SB_F32, (int)(round % DATA_KINDS), n);
            check_calls_f32(n, (const float *)x, (const float *)y);
            fill_operands(&r, SB_F64, (int)(round % DATA_KINDS), n);
            check_calls_f64(n);
        }
    }
}

Test(values, mean_square_has_24_bits_and_a_doubles_range)
{
    MPFR_DECL_INIT(squares, 700);
    MPFR_DECL_INIT(mean, 24);
    float row[100];
    rng r = {5};
    for (size_t round = 0; round < 3000; round++) {
        size_t n = 1 + rng_below(&r, round % 2 == 0 ? 100 : 4);
        fill_data(&r, SB_F32, (int)(round / 2 % DATA_KINDS), n, row);
        mpfr_set_zero(squares, 1);
        for (size_t i = 0; i < n; i++)
            mpfr_add_d(squares, squares, (double)row[i] * row[i], MPFR_RNDN);
        mpfr_div_ui(mean, squares, n, MPFR_RNDN);
        for (size_t t = 0; use_target(t); t++)
            assert_bits(SB_F64, f64_bits(internal_result(sbi_mean_square_goal(n), SB_F32, row)),
                        oracle_round(SB_F64, mean), "mean square of %zu from %a on", n, row[0]);
    }
}

Test(values, cumulative_sums_work_in_place)
{
    static double expected[LONGEST];
    rng r = {6};
    for (size_t round = 0; round < 2 * (size_t)DATA_KINDS; round++) {
        sb_type type = round % 2 == 0 ? SB_F32 : SB_F64;
        size_t n = 1 + rng_below(&r, 1500);
        fill_data(&r, type, (int)(round / 2), n, x);
        sb_reduce_args args = line_args(SB_CUMSUM, type, type, n, x, NULL);
        args.result = expected;
        model_reduce(&args);
        if (type == SB_F32)
            sb_cumsum_f32(n, (float *)x, (float *)x);
        else
            sb_cumsum_f64(n, x, x);
        assert_same_bits(type, n, x, expected, "cumsum of %zu, data kind %zu", n, round / 2);
    }
}
