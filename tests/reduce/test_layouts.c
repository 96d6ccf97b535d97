/* Axes, strides, threads, page ends and the caller's modes. */
#include "model.h"

static const ptrdiff_t ORDERS[6][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2},
                                       {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};

/* An array that ends, or starts, at a page that faults. */
typedef struct {
    guarded memory;
    size_t elements;
    unsigned char *start;
    unsigned char *origin;
} array;

/* Draws strides: the axes in any order, some of them padded, stepped, reversed or repeated. */
static array new_array(rng *r, const size_t *sizes, sb_type type, bool may_repeat,
                       ptrdiff_t *strides)
{
    const ptrdiff_t *order = ORDERS[rng_below(r, 2) == 0 ? 0 : rng_below(r, 6)];
    size_t step = rng_below(r, 6) == 0 ? 2 : 1;
    size_t origin = 0;
    array a = {.elements = 1};
    for (size_t k = 3; k-- > 0;) {
        size_t size = sizes[order[k]];
        uint64_t choice = rng_below(r, 12);
        size_t stride = choice == 0 && may_repeat ? 0 : step;
        strides[order[k]] = choice == 1 ? -(ptrdiff_t)stride : (ptrdiff_t)stride;
        origin += choice == 1 ? stride * (size - 1) : 0;
        a.elements += stride * (size - 1);
        step = step * size + (choice == 2);
    }
    size_t bytes = a.elements * sb_type_size(type);
    a.memory = guarded_new(bytes);
    a.start = guarded_at(a.memory, (guarded_side)rng_below(r, GUARDED_SIDES), bytes);
    a.origin = a.start + origin * sb_type_size(type);
    return a;
}

/* Compares all of the result array, gaps included, at each of these thread counts. */
static void check_view(rng *r, sb_reduction operation, const size_t *sizes, const size_t *threads)
{
    sb_type type = (sb_type)(rng_below(r, 3) == 0 ? rng_below(r, 2) : 2 + rng_below(r, 2));
    sb_type result_type = rng_below(r, 2) == 0 ? type : (sb_type)rng_below(r, TYPE_COUNT);
    int kind = (int)rng_below(r, DATA_KINDS);
    sb_reduce_args args = line_args(operation, type, result_type, sizes[1], NULL, NULL);
    args.outer = sizes[0];
    args.inner = sizes[2];
    args.correction = (double)rng_below(r, 2);
    rng twin = *r;
    array x = new_array(r, sizes, type, true, args.x_strides);
    array y = new_array(rng_below(r, 2) == 0 ? &twin : r, sizes, type, true, args.y_strides);
    size_t result_sizes[] = {sizes[0], operation == SB_CUMSUM ? sizes[1] : 1, sizes[2]};
    array got = new_array(r, result_sizes, compared_type(&args), false, args.result_strides);
    fill_data(r, type, kind, x.elements, x.start);
    fill_data(r, type, kind, y.elements, y.start);
    args.x = x.origin;
    args.y = y.origin;

    size_t bytes = got.elements * sb_type_size(compared_type(&args));
    unsigned char *expected = memset(malloc(bytes), 0x5a, bytes);
    args.result = expected + (got.origin - got.start);
    model_reduce(&args);
    args.result = got.origin;
    for (; *threads != 0; threads++) {
        sb_set_threads(*threads);
        for (size_t t = 0; use_target(t); t++) {
            memset(got.start, 0x5a, bytes);
            if (sb_reduce(&args) != SB_OK)
                cr_assert_fail("%s", sb_last_error());
            assert_same_bits(compared_type(&args), got.elements, got.start, expected,
                             "operation %d of %s, %zu x %zu x %zu by %td, %td, %td, data kind %d, "
                             "%zu threads",
                             operation, sb_type_name(type), sizes[0], sizes[1], sizes[2],
                             args.x_strides[0], args.x_strides[1], args.x_strides[2], kind,
                             *threads);
        }
    }
    free(expected);
    guarded_free(x.memory);
    guarded_free(y.memory);
    guarded_free(got.memory);
}

static const size_t ONE_THREAD[] = {1, 0};

Test(layouts, small_views_match_the_model_with_any_strides)
{
    rng r = {11};
    for (size_t round = 0; round < 3000; round++) {
        size_t sizes[3];
        for (size_t k = 0; k < 3; k++)
            sizes[k] = 1 + rng_below(&r, rng_below(&r, 2) == 0 && k > 0 ? 50 : 5);
        check_view(&r, (sb_reduction)(round % OPERATION_COUNT), sizes, ONE_THREAD);
    }
}

Test(layouts, views_of_several_tiles_and_blocks_match_the_model)
{
    static const size_t shapes[][3] = {{1, 600, 37}, {1, 19, 531}, {300, 33, 1}, {1, 9000, 2},
                                       {2, 1100, 3}, {1, 2100, 5}, {1, 1500, 12}};
    rng r = {12};
    for (size_t round = 0; round < 21 * (size_t)OPERATION_COUNT; round++)
        check_view(&r, (sb_reduction)(round % OPERATION_COUNT), shapes[round % 7], ONE_THREAD);
}

Test(threads, any_count_matches_the_model)
{
    static const size_t shapes[][3] = {
        {1, 140001, 1}, {1, 4000, 35}, {1, 50000, 3}, {700, 200, 1}, {3, 20, 2400}};
    static const size_t threads[] = {2, 3, 64, 0};
    rng r = {13};
    for (size_t round = 0; round < 5 * (size_t)OPERATION_COUNT; round++)
        check_view(&r, (sb_reduction)(round % OPERATION_COUNT), shapes[round % 5], threads);
}

Test(threads, long_typed_calls_and_accumulators_match_the_model)
{
    enum { N = 300000 };
    static float x[N];
    rng r = {14};
    sb_set_threads(4);
    for (int kind = DATA_COARSE; kind <= DATA_CANCELLING; kind++) {
        fill_data(&r, SB_F32, kind, N, x);
        assert_bits(SB_F32, f32_bits(sb_sum_f32(N, x)),
                    model_bits(line_args(SB_SUM, SB_F32, SB_F32, N, x, NULL)), "sum");
        sb_accumulator *moments;
        double variance;
        cr_assert_eq(sb_accumulator_new(SB_ACCUMULATE_MOMENTS, &moments), SB_OK);
        cr_assert_eq(sb_accumulator_add(moments, SB_F32, N, x, 1), SB_OK);
        cr_assert_eq(sb_accumulator_result(moments, SB_VARIANCE, 0, SB_F64, &variance), SB_OK);
        assert_bits(SB_F64, f64_bits(variance),
                    model_bits(line_args(SB_VARIANCE, SB_F32, SB_F64, N, x, NULL)), "variance");
        sb_accumulator_free(moments);
    }
}

static void call_reduce(void *args)
{
    (void)sb_reduce(args);
}

static void call_mean(void *context)
{
    const sb_reduce_args *args = context;
    float mean = sb_mean_f32(args->n, args->x);
    memcpy(args->result, &mean, sizeof mean);
}

static void call_accumulator(void *context)
{
    const sb_reduce_args *args = context;
    sb_accumulator *moments = NULL;
    (void)sb_accumulator_new(SB_ACCUMULATE_MOMENTS, &moments);
    (void)sb_accumulator_add(moments, args->type, args->n, args->x, 1);
    (void)sb_accumulator_result(moments, args->operation, 0, args->result_type, args->result);
    sb_accumulator_free(moments);
}

Test(layouts, the_callers_modes_change_nothing)
{
    enum { N = 37 };
    static const int kinds[] = {INPUT_UNIT, INPUT_ANY, DATA_TINY, DATA_HUGE};
    uint64_t x[N];
    uint64_t expected[N];
    uint64_t got[N];
    rng r = {15};
    for (int round = 0; round < 4 * TYPE_COUNT * OPERATION_COUNT; round++) {
        sb_type type = (sb_type)(round / 4 % TYPE_COUNT);
        sb_reduction operation = (sb_reduction)(round / 4 / TYPE_COUNT);
        fill_data(&r, type, kinds[round % 4], N, x);
        sb_reduce_args args = line_args(operation, type, type, N, x, x);
        args.result = expected;
        model_reduce(&args);
        args.result = got;
        assert_same_in_every_mode("sb_reduce", call_reduce, &args, compared_type(&args),
                                  operation == SB_CUMSUM ? N : 1, got, expected);
        if (operation == SB_MEAN && type == SB_F32)
            assert_same_in_every_mode("sb_mean_f32", call_mean, &args, type, 1, got, expected);
        if (operation == SB_STD)
            assert_same_in_every_mode("accumulator", call_accumulator, &args, type, 1, got,
                                      expected);
    }
}
