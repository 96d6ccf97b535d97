/* Each element has the model's bits, however it is asked for. */
#include <stdlib.h>

#include "model.h"

static sb_stream stream(void)
{
    return sb_stream_from_seed(2026, "recipes");
}

static void *model_new(const draw *d, size_t n, uint64_t offset)
{
    void *y = malloc(n * draw_size(d));
    for (size_t i = 0; i < n; i++)
        element_store(draw_size(d), y, i, model_element(d, stream(), offset + i));
    return y;
}

static void assert_follows_model(const draw *d, size_t n, uint64_t offset)
{
    void *expected = model_new(d, n, offset);
    for (size_t t = 0; use_target(t); t++) {
        void *got = draw_new(d, n, stream(), offset);
        assert_same_draws(d, n, offset, got, expected);
        free(got);
    }
    free(expected);
}

Test(recipe, bits_start_with_the_published_philox_vector)
{
    const uint32_t published[] = {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8};
    for (size_t t = 0; use_target(t); t++) {
        uint32_t got[4];
        cr_assert_eq(sb_random_bits(4, (sb_stream){{0}}, 0, got), SB_OK);
        assert_same_draws(draw_at(0), 4, 0, got, published);
    }
}

Test(recipe, every_distribution_follows_the_model)
{
    for (size_t k = 0; draw_at(k) != NULL; k++)
        assert_follows_model(draw_at(k), 2200, 0);
}

Test(recipe, offsets_reach_past_each_carry_and_to_the_end)
{
    enum { LENGTH = 75 };
    for (size_t k = 0; draw_at(k) != NULL; k++) {
        /* Blocks hold 1, 2, 4 or 8 elements. */
        for (int bits = 32; bits <= 35; bits++)
            assert_follows_model(draw_at(k), LENGTH, (UINT64_C(1) << bits) - 37);
        assert_follows_model(draw_at(k), LENGTH, UINT64_C(0x9e3779b97f4a7c16));
        assert_follows_model(draw_at(k), LENGTH, UINT64_MAX - (LENGTH - 1));
    }
}

Test(recipe, any_slice_is_part_of_the_whole_and_stays_inside_its_array)
{
    static const size_t long_lengths[] = {127, 128, 511, 512, 513, 1024, 2047, 2048, 2049};
    enum { SHORT = 70, LENGTHS = SHORT + sizeof long_lengths / sizeof(size_t), WHOLE = 2060 };
    guarded memory = guarded_new(WHOLE * sizeof(double));
    for (size_t k = 0; draw_at(k) != NULL; k++) {
        const draw *d = draw_at(k);
        char *whole = draw_new(d, WHOLE, stream(), 0);
        for (size_t t = 0; use_target(t); t++) {
            for (size_t i = 0; i < (size_t)LENGTHS * 9; i++) {
                size_t n = i / 9 < SHORT ? i / 9 : long_lengths[i / 9 - SHORT], offset = i % 9;
                void *y = guarded_at(memory, (guarded_side)(i % GUARDED_SIDES), n * draw_size(d));
                memset(y, 0xa5, n * draw_size(d));
                (void)draw_fill(d, n, stream(), offset, y);
                assert_same_draws(d, n, offset, y, whole + offset * draw_size(d));
            }
        }
        free(whole);
    }
    guarded_free(memory);
}

Test(recipe, normals_are_the_same_as_8_then_8_as_16_and_as_the_first_15)
{
    float halves[16], whole[16], prefix[15];
    cr_assert_eq(sb_random_normal_f32(8, stream(), 0, 0, 1, halves), SB_OK);
    cr_assert_eq(sb_random_normal_f32(8, stream(), 8, 0, 1, halves + 8), SB_OK);
    cr_assert_eq(sb_random_normal_f32(16, stream(), 0, 0, 1, whole), SB_OK);
    cr_assert_eq(sb_random_normal_f32(15, stream(), 0, 0, 1, prefix), SB_OK);
    assert_same_bits(SB_F32, 16, halves, whole, "8 then 8");
    assert_same_bits(SB_F32, 15, prefix, whole, "first 15");
}

enum { IN_MODES = 100 };

typedef struct {
    const draw *d;
    float a, b;
    uint64_t y[IN_MODES];
} mode_call;

static void call_general(void *context)
{
    mode_call *c = context;
    (void)draw_fill(c->d, IN_MODES, stream(), 3, c->y);
}

static void call_shorthand(void *context)
{
    mode_call *c = context;
    const draw *d = c->d;
    if (d->type == SB_F32)
        (void)(d->kind == NORMAL ? sb_random_normal_f32 : sb_random_uniform_f32)(
            IN_MODES, stream(), 3, c->a, c->b, (float *)c->y);
    else if (d->kind == NORMAL)
        (void)sb_random_normal_f64(IN_MODES, stream(), 3, d->mean, d->deviation, (double *)c->y);
    else
        (void)sb_random_uniform_f64(IN_MODES, stream(), 3, d->low, d->high, (double *)c->y);
}

Test(recipe, the_callers_mode_changes_nothing_in_either_form)
{
    for (size_t k = 0; draw_at(k) != NULL; k++) {
        const draw *d = draw_at(k);
        bool normal = d->kind == NORMAL;
        mode_call call = {
            d, (float)(normal ? d->mean : d->low), (float)(normal ? d->deviation : d->high), {0}};
        size_t n = IN_MODES * draw_size(d) / sb_type_size(d->type);
        void *expected = model_new(d, IN_MODES, 3);
        assert_same_in_every_mode(d->name, call_general, &call, d->type, n, call.y, expected);
        if ((normal || d->kind == UNIFORM) && (d->type == SB_F32 || d->type == SB_F64))
            assert_same_in_every_mode(d->name, call_shorthand, &call, d->type, n, call.y, expected);
        free(expected);
    }
}

/* One trial in 65,536 ties in its leading bits; these probabilities make each one do so. */
Test(recipe, a_trial_is_decided_by_all_48_bits)
{
    enum { LENGTH = 200 };
    for (size_t t = 0; use_target(t); t++) {
        for (size_t i = 0; i < (size_t)2 * LENGTH; i++) {
            size_t at = i / 2, above = i % 2;
            uint8_t y[LENGTH], mask[LENGTH / 8];
            double p = (double)(model_trial(BERNOULLI, stream(), 5 + at) + above) * 0x1p-48;
            double rate = (double)(model_trial(DROPOUT, stream(), 5 + at) + above) * 0x1p-48;
            cr_assert_eq(sb_random_bernoulli(LENGTH, stream(), 5, p, y), SB_OK);
            cr_assert_eq(sb_dropout_mask(LENGTH, stream(), 5, rate, mask), SB_OK);
            assert_bits(SB_F16, y[at], above, "trial %zu at %a", at, p);
            assert_bits(SB_F16, mask[at / 8] >> at % 8 & 1, !above, "mask bit %zu at %a", at, rate);
        }
    }
}

Test(recipe, permutations_follow_the_model_and_shuffles_follow_them)
{
    enum { LENGTH = 1100, LARGEST = 23 };
    static int64_t expected[LENGTH], got[LENGTH];
    static unsigned char before[LENGTH * LARGEST], items[LENGTH * LARGEST];
    rng r = {1};
    for (size_t i = 0; i < sizeof before; i++)
        before[i] = (unsigned char)rng_next(&r);
    for (size_t t = 0; use_target(t); t++) {
        for (size_t size = 1; size <= LARGEST; size++) {
            size_t n = size % 2 == 0 ? LENGTH : size;
            model_permutation(n, stream(), size, expected);
            cr_assert_eq(sb_random_permutation(n, stream(), size, got), SB_OK);
            assert_same_bits(SB_F64, n, got, expected, "permutation of %zu", n);

            memcpy(items, before, sizeof items);
            cr_assert_eq(sb_random_shuffle(n, size, stream(), size, items), SB_OK);
            for (size_t i = 0; i < n; i++) {
                if (memcmp(items + i * size, before + (size_t)expected[i] * size, size) != 0)
                    cr_assert_fail("item %zu of %zu, of %zu bytes, on %s", i, n, size, sb_target());
            }
        }
    }
}
