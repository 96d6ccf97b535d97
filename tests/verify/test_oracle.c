/* The oracle, where a simpler one would go wrong. */
#include "support.h"

#include <math.h>

static void assert_oracle(const char *function, sb_type type, double a, double b, double expected)
{
    assert_bits(type,
                oracle_result(oracle_find(function), type, type, element_from_double(type, a),
                              element_from_double(type, b)),
                element_from_double(type, expected), "%s(%a, %a)", function, a, b);
}

Test(oracle, special_values_are_the_documented_ones)
{
    static const struct {
        const char *function;
        double x;
        double expected;
    } cases[] = {
        {"rsqrt", -0.0, -INFINITY}, {"rsqrt", 0, INFINITY},
        {"sqrt", -0.0, -0.0},       {"silu", -INFINITY, -0.0},
        {"gelu", -INFINITY, -0.0},  {"gelu_tanh", -INFINITY, -0.0},
        {"mish", -INFINITY, -0.0},  {"gelu", INFINITY, INFINITY},
        {"gelu_tanh", -0.0, -0.0},  {"silu", 0, 0},
        {"mish", NAN, NAN},         {"logsigmoid", INFINITY, -0.0},
        {"softplus", -INFINITY, 0}, {"sigmoid", -INFINITY, 0},
        {"sigmoid", -0.0, 0.5},     {"logit", 0, -INFINITY},
        {"logit", -0.0, -INFINITY}, {"logit", 1, INFINITY},
        {"logit", 0.5, 0},          {"logit", 2, NAN},
        {"logit", -1, NAN},         {"logit", INFINITY, NAN},
    };
    for (sb_type type = SB_F16; type <= SB_F64; type++) {
        for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
            assert_oracle(cases[i].function, type, cases[i].x, 0, cases[i].expected);
        assert_oracle("logaddexp", type, -INFINITY, -INFINITY, -INFINITY);
        assert_oracle("logaddexp", type, INFINITY, INFINITY, INFINITY);
        assert_oracle("logaddexp", type, INFINITY, NAN, NAN);
        assert_oracle("logaddexp", type, -0.0, -INFINITY, 0);
    }
}

Test(oracle, arguments_beyond_mpfrs_exponent_range_reach_the_limits)
{
    static const char *const gated[] = {"silu", "gelu", "gelu_tanh", "mish"};
    for (size_t i = 0; i < 4; i++) {
        assert_oracle(gated[i], SB_F64, 1e300, 0, 1e300);
        assert_oracle(gated[i], SB_F64, -1e300, 0, -0.0);
    }
    assert_oracle("exp", SB_F64, 1e300, 0, INFINITY);
    assert_oracle("logsigmoid", SB_F64, 1e300, 0, -0.0);
    assert_oracle("pow", SB_F32, -1e-30, 0x1p24 - 1, -0.0);
}

Test(oracle, ties_go_to_even_and_near_ties_do_not)
{
    assert_oracle("pow", SB_F32, 2, -150, 0);
    assert_oracle("pow", SB_F32, 4097, 2, 16785408);
    assert_oracle("silu", SB_F32, 0x1p-149, 0, 0x1p-149);
    assert_oracle("gelu", SB_F32, -0x3p-149, 0, -0x1p-149);
    assert_oracle("gelu_tanh", SB_F64, 0x5p-1074, 0, 0x3p-1074);
    assert_oracle("atan2", SB_F32, 0x3p-149, 2, 0x1p-149);
    assert_oracle("sigmoid", SB_F32, 0x1.8p-22, 0, 0x1.000002p-1);
}

Test(oracle, the_continued_fraction_for_erfc_agrees_with_mpfr)
{
    MPFR_DECL_INIT(x, 53);
    MPFR_DECL_INIT(ours, 128);
    MPFR_DECL_INIT(theirs, 200);
    rng r = {2};
    for (int i = 0; i < 200; i++) {
        oracle_set(x, SB_F64, input_uniform(&r, SB_F64, 3, i % 2 ? 12 : 32));
        oracle_value(oracle_find("erfc"), ours, x, NULL);
        mpfr_erfc(theirs, x, MPFR_RNDN);
        mpfr_div(theirs, theirs, ours, MPFR_RNDN);
        mpfr_sub_ui(theirs, theirs, 1, MPFR_RNDN);
        double shortfall = mpfr_get_d(theirs, MPFR_RNDN);
        if (!(shortfall >= 0 && shortfall < 0x1p-126))
            cr_assert_fail("erfc(%a) is short by %a", mpfr_get_d(x, MPFR_RNDN), shortfall);
    }
}

Test(oracle, rounding_agrees_with_integer_code_in_every_type)
{
    MPFR_DECL_INIT(x, 53);
    rng r = {1};
    for (int i = 0; i < 30000; i++) {
        uint64_t bits = i % 2 ? input_any(&r, SB_F64) : input_scaled(&r, SB_F64, 160);
        bits &= UINT64_MAX << rng_below(&r, 52); /* short significands make ties */
        oracle_set(x, SB_F64, bits);
        for (sb_type type = SB_F16; type <= SB_F64; type++)
            assert_bits(type, oracle_round(type, x),
                        mpfr_nan_p(x) ? element_format_of(type).nan
                                      : element_convert(SB_F64, bits, type),
                        "%a", f64_from_bits(bits));
    }
}

Test(oracle, errors_count_the_last_place_of_the_true_value)
{
    const oracle_function *root = oracle_find("sqrt");
    cr_assert_eq(oracle_ulp_error(root, SB_F32, f32_bits(4), 0, f32_bits(2) + 3), 3);
    cr_assert_eq(oracle_ulp_error(root, SB_F32, f32_bits(4), 0, f32_bits(2) - 3), 1.5);
    cr_assert_eq(oracle_ulp_error(root, SB_F32, f32_bits(4), 0, f32_bits(NAN)), INFINITY);
    const oracle_function *power = oracle_find("exp2");
    cr_assert_eq(oracle_ulp_error(power, SB_F32, f32_bits(-149), 0, 3), 2);
    cr_assert_eq(oracle_ulp_error(power, SB_F32, f32_bits(200), 0, f32_bits(INFINITY)), 0);
    cr_assert_gt(oracle_ulp_error(power, SB_F32, f32_bits(200), 0, f32_bits(INFINITY) - 1), 1e6);
}
