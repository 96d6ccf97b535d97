/* Words that no seed will give in a test's lifetime, fed straight to the lane loops; and bad
 * arguments. */
#include <float.h>
#include <math.h>

#include "draws.h"
#include "src/base/target.h"
#include "src/random/parameters.h"

SBI_VARIANT_TABLE(const sbi_real_loops, sbi_real_f32);
SBI_VARIANT_TABLE(const sbi_real_loops, sbi_real_f64);
SBI_VARIANT_TABLE(const sbi_mask_loops, sbi_masks);

enum { LENGTH = 128 };

/* Element i of what a loop makes of the words a, b, a, b..., rounded to the type. */
static double from_words(bool normal, sb_type type, sbi_scaling scaling, uint64_t a, uint64_t b,
                         size_t i)
{
    sb_type working = sbi_working_type(type);
    size_t size = sb_type_size(working);
    const sbi_real_loops *loops = (type == SB_F64 ? sbi_real_f64 : sbi_real_f32)[sbi_variant()];
    uint64_t words[LENGTH], y[LENGTH];
    for (size_t j = 0; j < LENGTH; j++)
        element_store(size, words, j, j % 2 == 0 ? a : b);
    (normal ? loops->normal : loops->uniform)(LENGTH, words, &scaling, y);
    return element_to_double(type, element_convert(working, element_load(size, y, i), type));
}

Test(extreme, uniform_from_an_all_ones_word_is_the_value_just_below_one)
{
    const uint64_t expected[] = {0x3bff, 0x3f7f, 0x3f7fffff, UINT64_C(0x3fefffffffffffff)};
    for (size_t t = 0; use_target(t); t++) {
        for (sb_type type = SB_F16; type <= SB_F64; type++) {
            double y = from_words(false, type, sbi_uniform_scaling(type, 0, 1), UINT64_MAX, 0, 0);
            assert_bits(type, element_from_double(type, y), expected[type], "uniform on [0, 1)");
        }
    }
}

static void assert_in_range(sb_type type, double low, double high)
{
    sbi_scaling scaling = sbi_uniform_scaling(type, low, high);
    double least = from_words(false, type, scaling, 0, UINT64_MAX, 0);
    double most = from_words(false, type, scaling, 0, UINT64_MAX, 1);
    if (!(least == low && most >= low && most < high))
        cr_assert_fail("%s on %s: [%a, %a) gives %a to %a", sb_type_name(type), sb_target(), low,
                       high, least, most);
}

Test(extreme, uniform_runs_from_its_lower_end_to_below_its_upper_end_in_any_range)
{
    for (size_t t = 0; use_target(t); t++) {
        rng r = {3};
        for (size_t i = 0; i < 40000; i++) {
            sb_type type = (sb_type)(i % 4);
            uint64_t first =
                i / 4 % 2 ? input_pattern(&r, type) : input_special(type, rng_next(&r));
            uint64_t others[] = {first + 1, input_pattern(&r, type),
                                 input_special(type, rng_next(&r))};
            double a = element_to_double(type, first), b = element_to_double(type, others[i % 3]);
            if (isfinite(a) && isfinite(b) && a != b)
                assert_in_range(type, fmin(a, b), fmax(a, b));
        }
    }
}

Test(extreme, normals_from_extreme_words_are_finite_and_not_zero)
{
    const uint64_t words[] = {
        0, 1, UINT64_MAX, UINT64_MAX - 1, UINT64_C(1) << 31, UINT64_C(1) << 63};
    const size_t count = sizeof words / sizeof words[0];
    for (size_t t = 0; use_target(t); t++) {
        for (size_t i = 0; i < count * count * 4; i++) {
            sb_type type = i / 2 % 2 ? SB_F64 : SB_F32;
            uint64_t a = words[i / 4 % count], b = words[i / 4 / count];
            double z = from_words(true, type, (sbi_scaling){.scale = 1}, a, b, i % 2);
            cr_assert(z != 0 && fabs(z) < (type == SB_F64 ? 9.42 : 6.67), "%a on %s", z,
                      sb_target());
        }
    }
}

Test(extreme, a_trial_at_0_fails_on_all_zeros_and_one_at_1_succeeds_on_all_ones)
{
    uint16_t numbers[64];
    uint64_t bits;
    for (size_t t = 0; use_target(t); t++) {
        memset(numbers, 0, sizeof numbers);
        cr_assert_eq(sbi_masks[sbi_variant()]->below(1, numbers, 0, &bits), 1);
        cr_assert_eq(bits, 0);
        memset(numbers, 0xff, sizeof numbers);
        cr_assert_eq(sbi_masks[sbi_variant()]->below(1, numbers, 0x10000, &bits), 0);
        cr_assert_eq(bits, UINT64_MAX);
    }
}

Test(extreme, truncated_normals_end_and_stay_inside_any_interval)
{
    const double values[] = {-INFINITY, -DBL_MAX, -1e300, -1e30,   -65504,  -40,
                             -1,        -1e-310,  0,      1e-30,   1,       1 + 0x1p-52,
                             1.5,       1e4,      1e200,  DBL_MAX, INFINITY};
    const size_t count = sizeof values / sizeof values[0];
    rng r = {5};
    size_t accepted = 0;
    for (size_t i = 0; i < 20000; i++) {
        double p[4];
        for (size_t j = 0; j < 4; j++)
            p[j] = values[rng_below(&r, count)];
        sb_type type = (sb_type)(i % 4);
        double low = fmin(p[2], p[3]), high = fmax(p[2], p[3]), y[16];
        if (sb_random_truncated_normal(type, 16, (sb_stream){{1}}, i, p[0], fabs(p[1]), low, high,
                                       y) != SB_OK)
            continue;
        accepted++;
        for (size_t j = 0; j < 16; j++) {
            double v = element_to_double(type, element_load(sb_type_size(type), y, j));
            if (!(isfinite(v) && v >= sbi_rounded_to(type, low) && v <= sbi_rounded_to(type, high)))
                cr_assert_fail("%a is outside [%a, %a], for %a +- %a", v, low, high, p[0], p[1]);
        }
    }
    cr_assert_gt(accepted, 5000);
}

Test(extreme, bad_parameters_are_refused_by_name_and_write_nothing)
{
    static const draw bad[] = {
        {"is empty", UNIFORM, SB_F32, .low = 1, .high = 1},
        {"is empty in f16", UNIFORM, SB_F16, .low = 1, .high = 1.0001},
        {"not finite in f16", UNIFORM, SB_F16, .high = 70000},
        {"not finite", UNIFORM, SB_F64, .low = NAN, .high = 1},
        {"type 9 is not an sb_type", UNIFORM, (sb_type)9, .high = 1},
        {"negative", NORMAL, SB_F32, .deviation = -1},
        {"not finite in f32", NORMAL, SB_F32, .deviation = 1e38},
        {"not finite in f16", NORMAL, SB_F16, .deviation = 1e4},
        {"not finite", NORMAL, SB_F64, .mean = NAN},
        {"not positive", TRUNCATED, SB_F32, .high = 1},
        {"not finite", TRUNCATED, SB_F32, .mean = INFINITY, .deviation = 1},
        {"holds no finite", TRUNCATED, SB_F32, .deviation = 1, .low = 1},
        {"holds no finite", TRUNCATED, SB_F32, .deviation = 1, .high = NAN},
        {"holds no finite f16", TRUNCATED, SB_F16, .deviation = 1, .low = 1e5, .high = 1e6},
        {"too many deviations", TRUNCATED, SB_F64, .deviation = 1e-310, .low = 1, .high = 2},
        {"not in [0, 1]", BERNOULLI, .probability = 1.5},
        {"not in [0, 1]", BERNOULLI, .probability = NAN},
        {"is empty", INTEGERS, .least = 3, .past = 3},
    };
    for (size_t k = 0; k < sizeof bad / sizeof bad[0]; k++) {
        uint64_t y = 42;
        assert_refused(draw_fill(&bad[k], 1, (sb_stream){{0}}, 0, &y), bad[k].name);
        cr_assert_eq(y, 42);
    }
}

Test(extreme, null_arrays_and_the_streams_end_are_refused_unless_nothing_is_drawn)
{
    const sb_stream s = {{0}};
    int64_t y[2];
    for (size_t k = 0; draw_at(k) != NULL; k++) {
        cr_assert_eq(draw_fill(draw_at(k), 0, s, UINT64_MAX, NULL), SB_OK);
        assert_refused(draw_fill(draw_at(k), 1, s, 0, NULL), "is null");
        assert_refused(draw_fill(draw_at(k), 2, s, UINT64_MAX, y), "stream's end");
    }
    cr_assert_eq(sb_random_permutation(0, s, 0, NULL), SB_OK);
    assert_refused(sb_random_permutation(2, s, UINT64_MAX, y), "stream's end");
    assert_refused(sb_random_shuffle(2, 8, s, 0, NULL), "items is null");
    assert_refused(sb_random_shuffle(SIZE_MAX / 2, 8, s, 0, y), "overflow");
}
