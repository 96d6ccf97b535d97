/* Known answers, mostly to inputs from bug reports against other libraries; and refused calls. */
#include "model.h"

static void expect(sb_reduction operation, sb_type type, size_t n, const double *values,
                   uint64_t expected)
{
    uint64_t x[8] = {0};
    for (size_t i = 0; i < n; i++)
        element_store(sb_type_size(type), x, i, element_from_double(type, values[i]));
    sb_reduce_args args = line_args(operation, type, type, n, x, x);
    for (size_t t = 0; use_target(t); t++)
        assert_bits(compared_type(&args), library_bits(args), expected, "operation %d of %zu",
                    operation, n);
}

Test(cases, forty_million_ones_in_each_column_do_not_stick_at_2_to_the_24)
{
    enum { ROWS = 40000000 };
    float *ones = malloc(sizeof(float[ROWS][2]));
    cr_assert_not_null(ones);
    for (size_t i = 0; i < 2 * (size_t)ROWS; i++)
        ones[i] = 1;
    for (int operation = SB_SUM; operation <= SB_MEAN; operation++) {
        float got[2];
        sb_reduce_args args = line_args((sb_reduction)operation, SB_F32, SB_F32, ROWS, ones, NULL);
        args.inner = 2;
        args.x_strides[1] = 2;
        args.x_strides[2] = args.result_strides[2] = 1;
        args.result = got;
        cr_assert_eq(sb_reduce(&args), SB_OK);
        for (size_t j = 0; j < 2; j++)
            assert_bits(SB_F32, f32_bits(got[j]), operation == SB_SUM ? 0x4c189680 : 0x3f800000,
                        "operation %d, column %zu", operation, j);
    }
    free(ones);
}

Test(cases, an_f16_sum_does_not_stick_at_2048)
{
    uint16_t x[3000];
    for (size_t i = 0; i < 3000; i++)
        x[i] = (uint16_t)element_from_double(SB_F16, 0.9);
    assert_bits(SB_F16, library_bits(line_args(SB_SUM, SB_F16, SB_F16, 3000, x, NULL)), 0x6946,
                "sum");
}

Test(cases, small_terms_survive_large_ones_in_any_order)
{
    for (size_t plus = 0; plus < 4; plus++) {
        for (size_t gap = 1; gap < 4; gap++) {
            double x[] = {1, 1, 1, 1};
            x[plus] = 0x1p24;
            x[(plus + gap) % 4] = -0x1p24;
            expect(SB_SUM, SB_F32, 4, x, 0x40000000);
        }
    }
}

Test(cases, a_dot_is_the_same_alone_and_as_a_row)
{
    const float ones[] = {1, 1, 1};
    const float rows[] = {0.7372549F, 0.25882354F, 0.00392157F,
                          0.7372549F, 0.25882354F, 0.00392157F};
    float got[3] = {sb_dot_f32(3, ones, rows)};
    sb_reduce_args args = line_args(SB_DOT, SB_F32, SB_F32, 3, rows, ones);
    args.outer = 2;
    args.x_strides[0] = 3;
    args.result = got + 1;
    args.result_strides[0] = 1;
    cr_assert_eq(sb_reduce(&args), SB_OK);
    assert_same_bits(SB_F32, 3, got, ones, "dot");

    const float a[] = {1.0791796445846558F, 0.30579063296318054F};
    const float b[] = {-0.14987720549106598F, 0.9887046217918396F};
    assert_bits(SB_F32, f32_bits(sb_dot_f32(2, a, b)), 0x3e0ff766, "dot");
}

Test(cases, a_harmonic_sum_is_the_same_at_every_offset)
{
    _Alignas(64) double x[438];
    for (size_t offset = 0; offset < 8; offset++) {
        for (size_t i = 0; i < 430; i++)
            x[offset + i] = 1.0 / (double)(i + 1);
        for (size_t t = 0; use_target(t); t++)
            assert_bits(SB_F64, f64_bits(sb_sum_f64(430, x + offset)), 0x401a91933bc44dfc,
                        "offset %zu", offset);
    }
}

Test(cases, variance_survives_a_large_mean)
{
    const float x[] = {2281.5F, 2281.25F};
    assert_bits(SB_F32, f32_bits(sb_variance_f32(2, x, 1)), 0x3d000000, "sample");
    assert_bits(SB_F32, f32_bits(sb_variance_f32(2, x, 0)), 0x3c800000, "population");
    assert_bits(SB_F32, f32_bits(sb_variance_f32(2, x, 2)), 0x7f800000, "no divisor");
    assert_bits(SB_F32, f32_bits(sb_variance_f32(2, x, -INFINITY)), 0x7fc00000, "bad correction");
}

Test(cases, norms_do_not_overflow_on_the_way)
{
    expect(SB_NORM, SB_F32, 3, (double[]){1e20, 1, 1}, 0x60ad78ec);
    expect(SB_NORM, SB_F16, 2, (double[]){600, 800}, 0x63d0);
    expect(SB_NORM, SB_F64, 4, (double[]){1e200, 1e200, 1e200, 1e200}, 0x6984e718d7d7625a);
}

Test(cases, zeros_infinities_and_nans_follow_the_stated_rules)
{
    expect(SB_SUM, SB_F32, 0, NULL, 0);
    expect(SB_MEAN, SB_F32, 0, NULL, 0x7fc00000);
    expect(SB_SUM, SB_F32, 2, (double[]){-0.0, -0.0}, 0);
    expect(SB_SUM, SB_F32, 2, (double[]){-INFINITY, 3e38}, 0xff800000);
    expect(SB_SUM, SB_F32, 2, (double[]){-INFINITY, INFINITY}, 0x7fc00000);
    expect(SB_MEAN, SB_F32, 3, (double[]){-0x1p-149, 0, 0}, 0x80000000);
    expect(SB_VARIANCE, SB_F32, 2, (double[]){INFINITY, 1}, 0x7fc00000);
    expect(SB_MAX, SB_F32, 3, (double[]){-0.0, 0.0, -0.0}, 0);
    expect(SB_MIN, SB_F32, 3, (double[]){0.0, -0.0, 0.0}, 0x80000000);
    expect(SB_MIN, SB_F32, 2, (double[]){-INFINITY, -NAN}, 0x7fc00000);
    expect(SB_ARGMAX, SB_F32, 4, (double[]){1, 2, 2, 0}, 1);
    expect(SB_ARGMIN, SB_F32, 4, (double[]){1, -INFINITY, NAN, NAN}, 2);
    assert_bits(SB_F32, f32_bits(sb_dot_f32(0, NULL, NULL)), 0, "empty dot");
    assert_bits(SB_F32, f32_bits(sb_dot_f32(1, (float[]){0}, (float[]){INFINITY})), 0x7fc00000,
                "0 inf");
    sb_cumsum_f32(0, NULL, NULL);
}

static const float INPUT[4] = {1, 2, 3, 4};
static float output[4];

static sb_reduce_args good_args(sb_reduction operation)
{
    sb_reduce_args args = line_args(operation, SB_F32, SB_F32, 4, INPUT, INPUT);
    args.result = output;
    return args;
}

static void expect_refusal(const sb_reduce_args *args, const char *cause)
{
    memcpy(output, INPUT, sizeof output);
    assert_refused(sb_reduce(args), cause);
    assert_same_bits(SB_F32, 4, output, INPUT, "%s", cause);
}

#define EXPECT_REFUSAL(operation, member, value, cause)                                            \
    do {                                                                                           \
        sb_reduce_args args = good_args(operation);                                                \
        args.member = (value);                                                                     \
        expect_refusal(&args, cause);                                                              \
    } while (0)

Test(arguments, bad_ones_are_named_and_leave_the_result_alone)
{
    expect_refusal(NULL, "args is null");
    EXPECT_REFUSAL(SB_SUM, struct_size, 0, "struct_size");
    EXPECT_REFUSAL(SB_SUM, operation, (sb_reduction)OPERATION_COUNT, "operation is unknown");
    EXPECT_REFUSAL(SB_SUM, type, (sb_type)-1, "the type -1 is not an sb_type");
    EXPECT_REFUSAL(SB_SUM, result_type, (sb_type)TYPE_COUNT, "result_type 4 is not an sb_type");
    EXPECT_REFUSAL(SB_MAX, result_type, SB_F16, "the input's type");
    EXPECT_REFUSAL(SB_STD, correction, NAN, "correction");
    EXPECT_REFUSAL(SB_ARGMIN, n, 0, "n is 0");
    EXPECT_REFUSAL(SB_SUM, x, NULL, "x is null");
    EXPECT_REFUSAL(SB_DOT, y, NULL, "y is null");
    EXPECT_REFUSAL(SB_SUM, result, NULL, "result is null");
    EXPECT_REFUSAL(SB_SUM, n, SIZE_MAX / 4, "size of x overflows");
    EXPECT_REFUSAL(SB_SUM, outer, SIZE_MAX / 2, "size of x overflows");
    EXPECT_REFUSAL(SB_DOT, y_strides[1], PTRDIFF_MIN, "size of y overflows");
    EXPECT_REFUSAL(SB_CUMSUM, result_strides[1], PTRDIFF_MAX / 4, "size of result overflows");
    EXPECT_REFUSAL(SB_CUMSUM, result_strides[1], 0, "strides of result");
    EXPECT_REFUSAL(SB_SUM, inner, 2, "strides of result");
}

Test(arguments, what_is_never_used_may_be_anything)
{
    sb_reduce_args args = line_args(SB_DOT, SB_F32, SB_F32, 0, NULL, NULL);
    args.x_strides[0] = args.y_strides[1] = args.result_strides[1] = PTRDIFF_MIN;
    assert_bits(SB_F32, library_bits(args), 0, "empty dot");
    args.outer = 0;
    args.operation = SB_MAX;
    cr_assert_eq(sb_reduce(&args), SB_OK);
}
