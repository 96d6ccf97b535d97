#include <math.h>

#include "model.h"

enum { LENGTH = 2300, BYTES = (LENGTH + 7) / 8, OFFSET = 11 };

static const sb_stream stream = {{1, 2, 3}};
static uint64_t x[LENGTH], y[LENGTH], expected[LENGTH];
static uint8_t mask[BYTES], expected_mask[BYTES];

/* Any bit patterns, with NaNs, infinities and subnormals among them. */
static void make_inputs(sb_type type)
{
    rng r = {type};
    for (size_t i = 0; i < LENGTH; i++)
        element_store(sb_type_size(type), x, i,
                      i % 3 ? input_pattern(&r, type) : input_special(type, i / 3));
    memset(y, 0xa5, sizeof y);
    memset(mask, 0xa5, sizeof mask);
}

static void expect(sb_type type, double rate)
{
    double scale = 1 / (1 - rate);
    memset(expected_mask, 0, sizeof expected_mask);
    for (size_t i = 0; i < LENGTH; i++) {
        bool kept = (double)model_trial(DROPOUT, stream, OFFSET + i) >= floor(ldexp(rate, 48));
        double v = element_to_double(type, element_load(sb_type_size(type), x, i));
        double scaled = type == SB_F64 ? v * scale : (float)v * (float)scale;
        uint64_t bits =
            isnan(scaled) ? element_format_of(type).nan : element_from_double(type, scaled);
        element_store(sb_type_size(type), expected, i, kept ? bits : 0);
        expected_mask[i / 8] |= kept << i % 8;
    }
}

static void assert_outputs(sb_type type, sb_status status, const char *what)
{
    cr_assert_eq(status, SB_OK, "%s", sb_last_error());
    assert_same_bits(type, LENGTH, y, expected, "%s", what);
    cr_assert(memcmp(mask, expected_mask, BYTES) == 0, "mask of %s on %s", what, sb_target());
    memset(y, 0xa5, sizeof y);
}

static void assert_both_passes(sb_type type, double rate, bool training)
{
    const sb_stream other = {{0}};
    assert_outputs(type, sb_dropout(type, LENGTH, stream, OFFSET, rate, training, x, y, mask),
                   "forward");
    assert_outputs(type,
                   sb_dropout_backward(type, LENGTH, other, UINT64_MAX, rate, training, mask, x, y),
                   "backward with the mask");
    assert_outputs(type,
                   sb_dropout_backward(type, LENGTH, stream, OFFSET, rate, training, NULL, x, y),
                   "backward from the stream");
    memcpy(y, x, sizeof y);
    assert_outputs(type, sb_dropout(type, LENGTH, stream, OFFSET, rate, training, y, y, NULL),
                   "in place");
}

Test(dropout, both_passes_scale_what_the_mask_keeps_and_zero_the_rest)
{
    const double rates[] = {1e-20, 0.1, 0.5, 0.999};
    for (size_t t = 0; use_target(t); t++) {
        for (size_t i = 0; i < 16; i++) {
            make_inputs((sb_type)(i % 4));
            expect((sb_type)(i % 4), rates[i / 4]);
            assert_both_passes((sb_type)(i % 4), rates[i / 4], true);
        }
    }
}

Test(dropout, rate_one_gives_zeros_even_from_nan_and_infinity)
{
    for (sb_type type = SB_F16; type <= SB_F64; type++) {
        make_inputs(type);
        memset(expected, 0, sizeof expected);
        memset(expected_mask, 0, sizeof expected_mask);
        assert_both_passes(type, 1, true);
    }
}

Test(dropout, rate_zero_and_inference_copy_the_input)
{
    memset(expected_mask, 0xff, sizeof expected_mask);
    expected_mask[BYTES - 1] = (1U << LENGTH % 8) - 1;
    for (sb_type type = SB_F16; type <= SB_F64; type++) {
        make_inputs(type);
        memcpy(expected, x, sizeof x);
        assert_both_passes(type, 0, true);
        assert_both_passes(type, 0.5, false);
        assert_both_passes(type, 1, false);
    }
}

Test(dropout, masks_of_any_length_agree_and_stay_inside_their_bytes)
{
    guarded memory = guarded_new(BYTES);
    make_inputs(SB_F32);
    expect(SB_F32, 0.5);
    for (size_t n = 1; n < 200; n++) {
        size_t bytes = (n + 7) / 8;
        uint8_t *alone = guarded_at(memory, GUARDED_END, bytes);
        cr_assert_eq(sb_dropout_mask(n, stream, OFFSET, 0.5, alone), SB_OK);
        cr_assert_eq(sb_dropout_f32(n, stream, OFFSET, 0.5, true, (float *)x, (float *)y, mask),
                     SB_OK);
        cr_assert_arr_eq(alone, mask, bytes);
        cr_assert_arr_eq(alone, expected_mask, bytes - 1);
        cr_assert_eq(alone[bytes - 1], expected_mask[bytes - 1] & 0xffU >> (8 * bytes - n));

        memset(y, 0, sizeof y);
        cr_assert_eq(
            sb_dropout_backward_f32(n, stream, 0, 0.5, true, alone, (float *)x, (float *)y), SB_OK);
        assert_same_bits(SB_F32, n, y, expected, "backward, length %zu", n);
    }
    guarded_free(memory);
}

Test(dropout, a_bad_rate_is_refused_in_inference_too_and_writes_nothing)
{
    const double rates[] = {-0x1p-1074, 1 + 0x1p-52, NAN, INFINITY};
    make_inputs(SB_F64);
    for (size_t i = 0; i < 8; i++) {
        double rate = rates[i / 2];
        assert_refused(sb_dropout(SB_F64, 8, stream, 0, rate, i % 2, x, y, mask),
                       "sb_dropout: the rate");
        assert_refused(sb_dropout_backward(SB_F64, 8, stream, 0, rate, i % 2, mask, x, y),
                       "sb_dropout_backward: the rate");
        assert_refused(sb_dropout_mask(8, stream, 0, rate, mask), "not in [0, 1]");
        cr_assert(y[0] == UINT64_C(0xa5a5a5a5a5a5a5a5) && mask[0] == 0xa5);
    }
}
