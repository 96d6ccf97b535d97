/* Rows with known answers, and calls that must be refused. */
#include <float.h>

#include "arrays.h"

static void expect_f32(const char *what, const float *got, size_t n, const uint32_t *expected)
{
    assert_same_bits(SB_F32, n, got, expected, "%s", what);
}

static const uint32_t NANS[] = {0x7fc00000, 0x7fc00000, 0x7fc00000};

Test(cases, layer_norm_of_a_constant_row_is_zero)
{
    static const uint32_t zeros[256];
    float x[256];
    for (size_t t = 0; use_target(t); t++) {
        for (size_t i = 0; i < 256; i++)
            x[i] = 1234;
        cr_assert_eq(sb_layer_norm_f32(1, 256, x, 0, NULL, NULL, 1e-5F, x, 0), SB_OK);
        expect_f32("layer_norm", x, 256, zeros);
    }
}

Test(cases, norms_survive_a_large_mean_and_huge_squares)
{
    const float steps[] = {40000, 40001, 40002, 40003, 80000, 80001, 80002, 80003};
    const uint32_t nearest[] = {0xbfabbab6, 0xbee4f8f2, 0x3ee4f8f2, 0x3fabbab6};
    const float huge[] = {1e30F, -1e30F};
    const uint32_t ones[] = {0x3f800000, 0xbf800000};
    float y[8];
    for (size_t t = 0; use_target(t); t++) {
        cr_assert_eq(sb_layer_norm_f32(2, 4, steps, 4, NULL, NULL, 1e-5F, y, 4), SB_OK);
        expect_f32("layer_norm from 40000", y, 4, nearest);
        expect_f32("layer_norm from 80000", y + 4, 4, nearest);
        cr_assert_eq(sb_layer_norm_f32(1, 2, huge, 0, NULL, NULL, 1e-5F, y, 0), SB_OK);
        expect_f32("layer_norm of 1e30", y, 2, ones);
        cr_assert_eq(sb_rms_norm_f32(1, 2, huge, 0, NULL, 1e-5F, y, 0), SB_OK);
        expect_f32("rms_norm of 1e30", y, 2, ones);
    }
}

/* The squares of 4096, 1 and 2^-30 have a mean just above a tie, which a sum of doubles misses. */
Test(cases, the_mean_square_is_rounded_from_its_exact_value)
{
    for (size_t t = 0; use_target(t); t++) {
        for (int above = 0; above < 2; above++) {
            float x[] = {4096, 1, above ? 0x1p-30F : 0, 0};
            float r = 0;
            const sb_norm_options options = {.struct_size = sizeof options, .rstd = &r};
            cr_assert_eq(sb_rms_norm(SB_F32, 1, 4, x, 0, 1, &options, x, 0, 1), SB_OK);
            assert_bits(SB_F32, f32_bits(r), f32_bits(above ? 0x1.fffffep-12F : 0x1p-11F), "r");
        }
    }
}

enum { REAL = 55, PADDED = 256 };

static void check_padding(size_t n, size_t offset, float padding, const float *alone)
{
    float x[PADDED];
    float expected[PADDED] = {0};
    for (size_t i = 0; i < n; i++)
        x[i] = padding;
    for (int i = 0; i < REAL; i++)
        x[offset + i] = (float)(37 * i % REAL - 27) / 8;
    memcpy(expected + offset, alone, REAL * sizeof *alone);
    cr_assert_eq(sb_softmax_f32(1, n, x, 0, x, 0), SB_OK);
    assert_same_bits(SB_F32, n, x, expected, "softmax at offset %zu of %zu", offset, n);
}

Test(cases, masked_padding_changes_no_softmax)
{
    float alone[REAL];
    for (int i = 0; i < REAL; i++)
        alone[i] = (float)(37 * i % REAL - 27) / 8;
    cr_assert_eq(sb_softmax_f32(1, REAL, alone, 0, alone, 0), SB_OK);
    expect_f32("softmax", (float[]){alone[0], alone[1], alone[52]}, 3,
               (uint32_t[]){0x39106a15, 0x3c662aac, 0x3df0e530});
    for (size_t t = 0; use_target(t); t++) {
        for (size_t n = 186; n <= PADDED; n += PADDED - 186) {
            for (size_t offset = 0; offset + REAL <= n; offset++) {
                check_padding(n, offset, -FLT_MAX, alone);
                check_padding(n, offset, -INFINITY, alone);
            }
        }
    }
}

Test(cases, softmax_of_extreme_rows)
{
    for (size_t t = 0; use_target(t); t++) {
        float x[] = {0, INFINITY, 0, -INFINITY, -INFINITY, -INFINITY, -INFINITY};
        cr_assert_eq(sb_softmax_f32(2, 2, x, 2, x, 2), SB_OK);
        expect_f32("softmax with +inf", x, 2, NANS);
        expect_f32("softmax with -inf", x + 2, 2, (uint32_t[]){0x3f800000, 0});
        cr_assert_eq(sb_softmax_f32(1, 3, x + 4, 0, x + 4, 0), SB_OK);
        expect_f32("softmax of -inf alone", x + 4, 3, NANS);

        double wide[] = {1, 1, 1e100};
        cr_assert_eq(sb_softmax_f64(1, 3, wide, 0, wide, 0), SB_OK);
        assert_same_bits(SB_F64, 3, wide, (double[]){0, 0, 1}, "softmax with 1e100");

        const uint16_t lowest = 0xff7f;
        uint16_t y[7];
        cr_assert_eq(sb_softmax(SB_BF16, 1, 7, &lowest, 0, 0, y, 0, 1), SB_OK);
        for (size_t i = 0; i < 7; i++)
            assert_bits(SB_BF16, y[i], 0x3e12, "softmax of the most negative bf16");
    }
}

Test(cases, log_softmax_of_extreme_rows)
{
    for (size_t t = 0; use_target(t); t++) {
        float pairs[] = {-1, -INFINITY, 0, -40};
        cr_assert_eq(sb_log_softmax_f32(2, 2, pairs, 2, pairs, 2), SB_OK);
        expect_f32("log_softmax", pairs, 4, (uint32_t[]){0, 0xff800000, 0xa29cbc92, 0xc2200000});

        float triples[] = {NAN, INFINITY, -INFINITY, -1e7F, -1e7F, -9999999};
        cr_assert_eq(sb_log_softmax_f32(2, 3, triples, 3, triples, 3), SB_OK);
        expect_f32("log_softmax with NaN", triples, 3, NANS);
        expect_f32("log_softmax near -1e7", triples + 3, 3,
                   (uint32_t[]){0xbfc695be, 0xbfc695be, 0xbf0d2b7b});

        double wide[] = {-1, -INFINITY};
        cr_assert_eq(sb_log_softmax_f64(1, 2, wide, 0, wide, 0), SB_OK);
        assert_same_bits(SB_F64, 2, wide, (double[]){0, -INFINITY}, "log_softmax with -inf");
    }
}

Test(cases, logsumexp_of_extreme_rows)
{
    for (size_t t = 0; use_target(t); t++) {
        const float masked[] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY};
        float y[3] = {0};
        cr_assert_eq(sb_logsumexp_f32(1, 5, masked, 0, y), SB_OK);
        cr_assert_eq(sb_logsumexp_f32(2, 0, NULL, 7, y + 1), SB_OK);
        assert_same_bits(SB_F32, 3, y, masked, "logsumexp of -inf, and of nothing");

        double wide[2];
        cr_assert_eq(sb_logsumexp_f64(2, 2, (double[]){INFINITY, 0, INFINITY, -INFINITY}, 2, wide),
                     SB_OK);
        assert_same_bits(SB_F64, 2, wide, (double[]){INFINITY, INFINITY}, "logsumexp with +inf");

        uint16_t half = 0;
        cr_assert_eq(sb_logsumexp(SB_F16, 1, 2, (uint16_t[]){0x4980, 0x4980}, 0, 1, &half, 1),
                     SB_OK);
        assert_bits(SB_F16, half, 0x49d9, "logsumexp of 11 and 11");
    }
}

Test(arguments, empty_calls_take_null_pointers)
{
    cr_assert_eq(sb_softmax_f32(0, 5, NULL, 5, NULL, 5), SB_OK);
    cr_assert_eq(sb_log_softmax_f64(SIZE_MAX, 0, NULL, 0, NULL, 0), SB_OK);
    cr_assert_eq(sb_logsumexp_f32(0, SIZE_MAX, NULL, 0, NULL), SB_OK);
    cr_assert_eq(sb_layer_norm_f32(3, 0, NULL, 0, NULL, NULL, 0, NULL, 0), SB_OK);
}

Test(arguments, bad_calls_name_the_cause_and_leave_the_output_alone)
{
    const float x[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    float y[8];
    memcpy(y, x, sizeof y);
    assert_refused(sb_softmax_f32(2, 4, NULL, 4, y, 4), "sb_softmax_f32: x is null");
    assert_refused(sb_logsumexp_f32(2, 4, x, 4, NULL), "y is null");
    assert_refused(sb_softmax_f32(2, 4, x, 4, y, 3), "overlap");
    assert_refused(sb_softmax(SB_F32, 1, 4, x, 4, 1, y, 4, 0), "overlap");
    assert_refused(sb_softmax(SB_F32, 2, 2, x, 2, 1, y, 1, 1), "overlap");
    assert_refused(sb_logsumexp(SB_F32, 2, 4, x, 4, 1, y, 0), "overlap");
    assert_refused(sb_softmax((sb_type)9, 2, 4, x, 4, 1, y, 4, 1), "9 is not an sb_type");
    assert_refused(sb_log_softmax_f32(1, SIZE_MAX, x, 0, y, 0), "overflows");
    assert_refused(sb_log_softmax_f32(3, 2, x, PTRDIFF_MIN, y, 2), "overflows");
    assert_refused(sb_rms_norm_f32(2, 4, x, 4, NULL, -1e-40F, y, 4), "eps");
    assert_refused(sb_layer_norm_f32(2, 4, x, 4, NULL, NULL, NAN, y, 4), "eps");
    assert_refused(sb_layer_norm(SB_F32, 2, 4, x, 4, 1, NULL, y, 4, 1), "options is null");

    sb_norm_options options = {0};
    assert_refused(sb_layer_norm(SB_F32, 2, 4, x, 4, 1, &options, y, 4, 1), "options.struct_size");
    options.struct_size = sizeof options;
    assert_refused(sb_rms_norm(SB_F64, 1, 4, x, 4, 1, &options, y, 4, 1), "not f64");
    options.scale = x;
    assert_refused(sb_rms_norm(SB_F32, 2, 4, x, 4, 1, &options, y, 4, 1), "parameter_type");
    assert_same_bits(SB_F32, 8, y, x, "the output of refused calls");
}

Test(arguments, options_from_a_later_header_pass_if_the_new_members_are_zero)
{
    struct {
        sb_norm_options known;
        uint64_t later;
    } options = {{.struct_size = sizeof options}, 0};
    float x[] = {3, -3};
    cr_assert_eq(sb_rms_norm(SB_F32, 1, 2, x, 0, 1, &options.known, x, 0, 1), SB_OK);
    options.later = 1;
    assert_refused(sb_rms_norm(SB_F32, 1, 2, x, 0, 1, &options.known, x, 0, 1),
                   "this version lacks");
}

/* AddressSanitizer ends the process on such a request, unless it is told to return null. */
const char *__asan_default_options(void)
{
    return "allocator_may_return_null=1";
}

Test(arguments, scratch_that_cannot_be_had_is_an_error)
{
    const float x = 1;
    float y = 7;
    cr_assert_eq(sb_logsumexp(SB_F32, 1, SIZE_MAX >> 13, &x, 0, 0, &y, 1), SB_ERROR_MEMORY);
    assert_bits(SB_F32, f32_bits(y), f32_bits(7), "the output of a failed call");
}
