#include "model.h"

enum { LONGEST = 3000 };

typedef struct {
    size_t length;
    unsigned char bytes[SB_ACCUMULATOR_MAX_SAVED + 1];
} saved;

static void ok(sb_status status)
{
    if (status != SB_OK)
        cr_assert_fail("%s", sb_last_error());
}

static sb_accumulator *make(sb_accumulator_kind kind)
{
    sb_accumulator *accumulator = NULL;
    ok(sb_accumulator_new(kind, &accumulator));
    return accumulator;
}

static saved save(const sb_accumulator *accumulator)
{
    saved form = {0};
    ok(sb_accumulator_save(accumulator, SB_ACCUMULATOR_MAX_SAVED, form.bytes, &form.length));
    return form;
}

static void assert_holds(const sb_accumulator *accumulator, const saved *form)
{
    saved now = save(accumulator);
    if (now.length != form->length || memcmp(now.bytes, form->bytes, now.length) != 0)
        cr_assert_fail("the saved forms differ; they take %zu and %zu bytes", now.length,
                       form->length);
}

/* Adds elements [begin, end), backwards half the time. */
static void add_chunk(rng *r, sb_accumulator *accumulator, const sb_reduce_args *line, size_t begin,
                      size_t end)
{
    ptrdiff_t stride = end > begin && rng_below(r, 2) == 0 ? -1 : 1;
    size_t offset = (stride < 0 ? end - 1 : begin) * sb_type_size(line->type);
    const char *x = (const char *)line->x + offset;
    const char *y = (const char *)line->y + offset;
    if (sb_accumulator_kind_of(accumulator) == SB_ACCUMULATE_DOT)
        ok(sb_accumulator_add_products(accumulator, line->type, end - begin, x, stride, y, stride));
    else
        ok(sb_accumulator_add(accumulator, line->type, end - begin, x, stride));
}

/* A random tree of chunks, whose branches pass through their saved form. */
static sb_accumulator *accumulate(rng *r, sb_accumulator_kind kind, const sb_reduce_args *line,
                                  size_t begin, size_t end)
{
    size_t middle = begin + rng_below(r, end - begin + 1);
    if (rng_below(r, 3) == 0 || end - begin < 8) {
        sb_accumulator *leaf = make(kind);
        add_chunk(r, leaf, line, middle, end);
        add_chunk(r, leaf, line, begin, middle);
        return leaf;
    }
    sb_accumulator *right = accumulate(r, kind, line, middle, end);
    sb_accumulator *left = accumulate(r, kind, line, begin, middle);
    sb_accumulator *loaded = make(SB_ACCUMULATE_SUM);
    saved form = save(right);
    ok(sb_accumulator_load(loaded, form.length, form.bytes, NULL));
    ok(sb_accumulator_merge(loaded, left));
    sb_accumulator_free(left);
    sb_accumulator_free(right);
    return loaded;
}

static void check_results(rng *r, const sb_accumulator *accumulator, sb_reduce_args line)
{
    static const unsigned offered[] = {0x03, 0x04, 0x7b};
    for (int operation = 0; operation < OPERATION_COUNT; operation++) {
        uint64_t got = 0;
        line.operation = (sb_reduction)operation;
        line.result_type = (sb_type)rng_below(r, TYPE_COUNT);
        line.correction = (double)rng_below(r, 2);
        sb_status status = sb_accumulator_result(accumulator, line.operation, line.correction,
                                                 line.result_type, &got);
        if (offered[sb_accumulator_kind_of(accumulator)] >> operation & 1)
            assert_bits(line.result_type, element_load(sb_type_size(line.result_type), &got, 0),
                        model_bits(line), "operation %d of %zu %s", operation, line.n,
                        sb_type_name(line.type));
        else if (status != SB_ERROR_ARGUMENT)
            cr_assert_fail("operation %d was not refused", operation);
    }
}

Test(accumulator, any_tree_of_chunks_gives_the_models_bits_and_one_saved_form)
{
    static double x[LONGEST];
    static double y[LONGEST];
    rng r = {21};
    for (int round = 0; round < 6 * 3 * TYPE_COUNT * DATA_KINDS; round++) {
        sb_accumulator_kind kind = (sb_accumulator_kind)(round % 3);
        sb_type type = (sb_type)(round / 3 % TYPE_COUNT);
        size_t n = rng_below(&r, rng_below(&r, 5) == 0 ? LONGEST : 40);
        fill_data(&r, type, round / 12 % DATA_KINDS, n, x);
        fill_data(&r, type, round / 12 % DATA_KINDS, n, y);
        sb_reduce_args line = line_args(SB_SUM, type, type, n, x, y);
        sb_accumulator *whole = make(kind);
        add_chunk(&r, whole, &line, 0, n);
        check_results(&r, whole, line);
        saved form = save(whole);
        for (size_t t = 0; use_target(t); t++) {
            sb_accumulator *tree = accumulate(&r, kind, &line, 0, n);
            assert_holds(tree, &form);
            sb_accumulator_free(tree);
        }
        sb_accumulator_free(whole);
    }
}

/* The moments of 1.5 and -4, with the checksum from zlib. */
static const saved KNOWN = {32,
                            {'s', 'a', 1,  2,  1, 2, 4, 67,   69, 0, 0, 0, 0x80, 2,    0,   0,
                             0,   0,   67, 69, 0, 0, 0, 0x40, 18, 0, 0, 0, 0xcc, 0xd8, 0x3, 0xd3}};

Test(accumulator, the_saved_form_is_the_documented_one)
{
    sb_accumulator *moments = make(SB_ACCUMULATE_MOMENTS);
    ok(sb_accumulator_add(moments, SB_F64, 1, (double[]){1.5}, 1));
    ok(sb_accumulator_add(moments, SB_F16, 1, (uint16_t[]){0xc400}, 1));
    assert_holds(moments, &KNOWN);
    size_t length = 0;
    ok(sb_accumulator_save(moments, 0, NULL, &length));
    cr_assert_eq(length, KNOWN.length);
    sb_accumulator_reset(moments);
    cr_assert_eq(sb_accumulator_count(moments), 0);
    ok(sb_accumulator_load(moments, KNOWN.length + 1, KNOWN.bytes, &length));
    cr_assert_eq(length, KNOWN.length);
    cr_assert_eq(sb_accumulator_count(moments), 2);
    sb_accumulator_free(moments);
}

static void expect_bad_form(size_t length, const void *bytes, const char *cause)
{
    sb_accumulator *sum = make(SB_ACCUMULATE_SUM);
    saved before = save(sum);
    guarded memory = guarded_new(length + 1);
    void *copy = memcpy(guarded_at(memory, GUARDED_END, length), bytes, length);
    if (sb_accumulator_load(sum, length, copy, NULL) != SB_ERROR_FORMAT ||
        strstr(sb_last_error(), cause) == NULL)
        cr_assert_fail("%zu bytes: expected \"%s\", got \"%s\"", length, cause, sb_last_error());
    assert_holds(sum, &before);
    guarded_free(memory);
    sb_accumulator_free(sum);
}

Test(accumulator, truncated_corrupt_and_later_forms_are_refused)
{
    for (size_t length = 0; length < KNOWN.length; length++)
        expect_bad_form(length, KNOWN.bytes, "truncated");
    expect_bad_form(KNOWN.length + 1, KNOWN.bytes, "more bytes");
    for (size_t bit = 0; bit < 8 * KNOWN.length; bit++) {
        saved form = KNOWN;
        form.bytes[bit / 8] ^= (unsigned char)(1U << bit % 8);
        expect_bad_form(form.length, form.bytes, bit / 8 == 2 ? "version" : "the bytes are");
    }
}

Test(accumulator, a_sum_that_no_data_could_give_is_refused_despite_its_checksum)
{
    /* One element, of 2^1024. */
    static const unsigned char form[] = {'s', 'a', 1, 0, 1,    1,    0,    100, 101,
                                         1,   0,   0, 0, 0xa6, 0x6f, 0xe9, 0xdb};
    expect_bad_form(sizeof form, form, "corrupt");
}

Test(accumulator, the_extremes_survive_until_the_count_is_full)
{
    const double x[] = {-DBL_MAX, 0x1p-1074};
    sb_accumulator *moments = make(SB_ACCUMULATE_MOMENTS);
    ok(sb_accumulator_add(moments, SB_F64, 2, x, 1));
    for (int doubling = 0; doubling < 61; doubling++)
        ok(sb_accumulator_merge(moments, moments));
    saved form = save(moments);
    cr_assert_eq(sb_accumulator_merge(moments, moments), SB_ERROR_ARGUMENT);
    assert_holds(moments, &form);
    ok(sb_accumulator_load(moments, form.length, form.bytes, NULL));
    double deviation;
    ok(sb_accumulator_result(moments, SB_STD, 0, SB_F64, &deviation));
    assert_bits(SB_F64, f64_bits(deviation), f64_bits(DBL_MAX / 2), "std");
    sb_accumulator_free(moments);
}

Test(accumulator, misuse_is_refused_and_changes_nothing)
{
    sb_accumulator *sum = make(SB_ACCUMULATE_SUM);
    sb_accumulator *dot = make(SB_ACCUMULATE_DOT);
    saved before = save(sum);
    double x = 1;
    size_t length = 0;
    const sb_status statuses[] = {
        sb_accumulator_new((sb_accumulator_kind)3, &sum),
        sb_accumulator_new(SB_ACCUMULATE_SUM, NULL),
        sb_accumulator_add(NULL, SB_F64, 1, &x, 1),
        sb_accumulator_add(dot, SB_F64, 1, &x, 1),
        sb_accumulator_add(sum, (sb_type)TYPE_COUNT, 1, &x, 1),
        sb_accumulator_add(sum, SB_F64, 1, NULL, 1),
        sb_accumulator_add(sum, SB_F64, SIZE_MAX / 8, &x, 1),
        sb_accumulator_add_products(sum, SB_F64, 1, &x, 1, &x, 1),
        sb_accumulator_add_products(dot, SB_F64, 1, &x, 1, NULL, 1),
        sb_accumulator_merge(sum, dot),
        sb_accumulator_merge(sum, NULL),
        sb_accumulator_result(sum, SB_SUM, 0, SB_F64, NULL),
        sb_accumulator_result(sum, SB_SUM, 0, (sb_type)TYPE_COUNT, &x),
        sb_accumulator_save(sum, sizeof x, &x, &length),
        sb_accumulator_load(sum, 1, NULL, NULL),
    };
    for (size_t i = 0; i < sizeof statuses / sizeof *statuses; i++)
        cr_assert_eq(statuses[i], SB_ERROR_ARGUMENT, "call %zu", i);
    cr_assert(x == 1 && length == 0);
    assert_holds(sum, &before);
    sb_accumulator_free(sum);
    sb_accumulator_free(dot);
    sb_accumulator_free(NULL);
}
