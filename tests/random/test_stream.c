/* Making, saving and restoring streams. */
#include "model.h"

static bool same(sb_stream a, sb_stream b)
{
    return memcmp(&a, &b, sizeof a) == 0;
}

Test(stream, seeds_names_and_numbers_follow_the_model)
{
    char name[] = "encoder.layers.11.\xc3\xa9t\xc3\xa9.weight";
    rng r = {7};
    for (size_t length = sizeof name; length-- > 0;) {
        name[length] = '\0';
        uint64_t number = rng_next(&r) >> length;
        sb_stream s = sb_stream_from_seed(number, name);
        cr_assert(same(s, model_from_seed(number, name)), "seed with \"%s\"", name);
        cr_assert(same(sb_stream_child(s, name), model_child(s, name)), "child \"%s\"", name);
        cr_assert(same(sb_stream_child_at(s, number), model_child_at(s, number)));
    }
    cr_assert(same(sb_stream_from_seed(1, NULL), model_from_seed(1, "")));
}

Test(stream, look_alike_paths_give_different_streams)
{
    sb_stream s = sb_stream_from_seed(0, "");
    const sb_stream all[] = {
        s,
        sb_stream_from_seed(1, ""),
        sb_stream_from_seed(UINT64_C(1) << 32, ""),
        sb_stream_child(s, ""),
        sb_stream_child_at(s, 0),
        sb_stream_child(s, "7"),
        sb_stream_child_at(s, 7),
        sb_stream_child_at(s, '7'),
        sb_stream_child(s, "12345678a"),
        sb_stream_child(sb_stream_child(s, "12345678"), "a"),
        sb_stream_child_at(sb_stream_child_at(s, 1), 2),
        sb_stream_child_at(sb_stream_child_at(s, 2), 1),
    };
    for (size_t i = 0; i < sizeof all / sizeof all[0]; i++) {
        for (size_t j = 0; j < i; j++)
            cr_assert(!same(all[i], all[j]), "streams %zu and %zu", i, j);
    }
}

static const uint64_t POSITION = UINT64_C(0xfedcba9876543210);

Test(stream, the_saved_form_is_as_documented_and_restores)
{
    const sb_stream s = {{0x03020100, 0x07060504, 0x0b0a0908}};
    unsigned char expected[SB_STREAM_SAVED_SIZE] = {
        'S',  'B',  'R', 'S', 1, 0, 0, 0, 0x10, 0x32, 0x54, 0x76, 0x98, 0xba,
        0xdc, 0xfe, 0,   1,   2, 3, 4, 5, 6,    7,    8,    9,    10,   11};
    for (size_t i = 0; i < 4; i++)
        expected[28 + i] = (unsigned char)(model_check_word(s, POSITION) >> 8 * i);

    unsigned char bytes[SB_STREAM_SAVED_SIZE];
    cr_assert_eq(sb_stream_save(s, POSITION, sizeof bytes, bytes), SB_OK);
    cr_assert_arr_eq(bytes, expected, sizeof bytes);

    sb_stream restored;
    uint64_t position;
    cr_assert_eq(sb_stream_load(sizeof expected, expected, &restored, &position), SB_OK);
    cr_assert(same(restored, s) && position == POSITION);
    cr_assert_eq(sb_stream_load(sizeof expected, expected, &restored, NULL), SB_OK);
}

Test(stream, damaged_saved_forms_are_refused_and_change_nothing)
{
    unsigned char bytes[SB_STREAM_SAVED_SIZE + 1] = {0};
    cr_assert_eq(sb_stream_save(sb_stream_from_seed(1, "a"), POSITION, sizeof bytes, bytes), SB_OK);
    sb_stream s = {{1, 2, 3}};
    uint64_t position = 4;

    for (size_t bit = 0; bit < (size_t)8 * SB_STREAM_SAVED_SIZE; bit++) {
        bytes[bit / 8] ^= 1U << bit % 8;
        assert_fails_with(sb_stream_load(SB_STREAM_SAVED_SIZE, bytes, &s, &position),
                          SB_ERROR_FORMAT,
                          bit < 32   ? "not a saved stream"
                          : bit < 64 ? "version"
                                     : "corrupt");
        bytes[bit / 8] ^= 1U << bit % 8;
    }
    guarded memory = guarded_new(sizeof bytes);
    for (size_t size = 0; size <= sizeof bytes; size++) {
        void *cut = memcpy(guarded_at(memory, GUARDED_END, size), bytes, size);
        if (size != SB_STREAM_SAVED_SIZE)
            assert_fails_with(sb_stream_load(size, cut, &s, &position), SB_ERROR_FORMAT,
                              "saved stream");
    }
    guarded_free(memory);
    cr_assert(same(s, (sb_stream){{1, 2, 3}}) && position == 4);

    assert_refused(sb_stream_load(32, NULL, &s, NULL), "bytes is null");
    assert_refused(sb_stream_load(32, bytes, NULL, NULL), "stream is null");
    assert_refused(sb_stream_save(s, 0, 31, bytes), "needs 32 bytes");
    assert_refused(sb_stream_save(s, 0, 32, NULL), "bytes is null");
}
