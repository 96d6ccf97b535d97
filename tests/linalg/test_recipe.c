/* Products against the model, in every shape and layout that takes a path of its own. */
#include "problem.h"

#include "src/base/target.h"
#include "src/linalg/internal.h"

#include <math.h>

Test(recipe, matches_mpfr_on_special_and_extreme_values)
{
    static const input_kind kinds[] = {INPUT_ORDINARY, INPUT_WIDE, INPUT_FINITE, INPUT_ANY};
    rng r = {1};
    for (size_t i = 0; i < 400; i++) {
        problem p = draw_problem(&r, 1 + i % 2, 1 + i % 9, 1 + i % 37, i % 11);
        p.inputs = PICK(&r, kinds);
        if (i % 50 == 0)
            p.alpha = i % 100 ? INFINITY : -NAN;
        check_problem(&r, p, fma_by_mpfr);
    }
}

Test(recipe, matches_mpfr_across_blocks_of_k)
{
    rng r = {2};
    for (sb_type type = SB_F16; type <= SB_F64; type++)
        for (layout b = ROWS; b <= COLUMNS; b++)
            check_problem(&r,
                          (problem){type, INPUT_UNIT, 1, 3, 17, 2100, 0.3, -1.5, ROWS, b, IN_PLACE,
                                    ROWS, SB_PRODUCT_CHAIN},
                          fma_by_mpfr);
}

Test(recipe, holds_for_any_shape_and_layout)
{
    static const size_t sizes[] = {0,  1,  1,  2,  3,  4,  5,  6,  7,  8,  12,
                                   13, 15, 16, 17, 25, 32, 49, 63, 64, 65, 130};
    rng r = {3};
    for (size_t i = 0; i < 1500; i++) {
        size_t m = PICK(&r, sizes);
        size_t n = PICK(&r, sizes);
        size_t k = PICK(&r, sizes);
        check_problem(&r, draw_problem(&r, 1 + i % 3, m, n, k), fma_by_libm);
    }
}

/* On both sides of the size at which a product goes to one lane. */
Test(recipe, holds_for_tiny_products)
{
    static const input_kind kinds[] = {INPUT_UNIT, INPUT_WIDE, INPUT_ANY};
    rng r = {42};
    for (size_t i = 0; i < 2000; i++) {
        size_t k = i % 16 == 0 ? 120 + rng_below(&r, 16) : rng_below(&r, 9);
        size_t most = k > 8 ? 2 : 9;
        problem p =
            draw_problem(&r, 1 + i % 2, 1 + rng_below(&r, most), 1 + rng_below(&r, most), k);
        p.inputs = k > 8 ? INPUT_UNIT : PICK(&r, kinds);
        p.product = rng_below(&r, 2) == 0 ? SB_PRODUCT_CHAIN : SB_PRODUCT_BLOCKED;
        check_problem(&r, p, fma_by_mpfr);
    }
}

Test(recipe, holds_for_few_rows_against_a_large_weight)
{
    rng r = {4};
    for (size_t m = 1; m <= 34; m += m < 8 ? 1 : 13)
        for (sb_type type = SB_BF16; type <= SB_F64; type++)
            for (layout b = ROWS; b <= COLUMNS; b++)
                check_problem(&r,
                              (problem){type, INPUT_UNIT, 1, m, 200 + m, 1100 + m % 3, 1, 1, ROWS,
                                        b, ONE_ROW, ROWS, SB_PRODUCT_CHAIN},
                              fma_by_libm);
}

/* A row of 4096 bytes crowds the cache, and the longest rows of A are packed in two blocks. */
Test(recipe, holds_where_a_weight_is_transposed_and_widened_in_registers)
{
    static const size_t depths[] = {8, 72, 2048, 12304};
    rng r = {41};
    for (size_t i = 0; i < 5 * SBI_COUNT(depths); i++)
        for (sb_type type = SB_F16; type <= SB_F32; type++)
            check_problem(&r,
                          (problem){type, i < 5 ? INPUT_ANY : INPUT_UNIT, 1, 1 + i % 5, 67,
                                    depths[i / 5], 0.3, 1, ROWS, COLUMNS, ONE_ROW, ROWS,
                                    SB_PRODUCT_CHAIN},
                          fma_by_libm);
}

/* Each shape is past the largest block in one or two directions. */
Test(recipe, holds_across_blocks_of_rows_and_columns)
{
    static const size_t shapes[][3] = {{1, 20011, 20},  {5, 9001, 36},  {20011, 1, 20},
                                       {50, 5003, 30},  {53, 530, 800}, {2500, 17, 40},
                                       {1700, 200, 410}};
    rng r = {5};
    for (size_t i = 0; i < 2 * SBI_COUNT(shapes) - 1; i++) {
        const size_t *shape = shapes[i / 2];
        layout order = i % 2 ? COLUMNS : ROWS;
        check_problem(&r,
                      (problem){i % 3 ? SB_F32 : SB_F64, INPUT_UNIT, 1, shape[0], shape[1],
                                shape[2], 0.7, 0.2, order, order, IN_PLACE, ROWS, SB_PRODUCT_CHAIN},
                      fma_by_libm);
    }
}

Test(recipe, holds_for_1_to_64_threads)
{
    static const size_t shapes[][4] = {{1, 1, 3000, 400}, {1, 444, 1, 3000}, {1, 130, 1100, 70},
                                       {1, 900, 40, 200}, {3, 70, 300, 90},  {70, 20, 30, 40}};
    rng r = {6};
    for (size_t i = 0; i < SBI_COUNT(shapes); i++) {
        const size_t *shape = shapes[i];
        problem p = draw_problem(&r, shape[0], shape[1], shape[2], shape[3]);
        p.alpha = 0.3;
        p.beta = -0.6;
        instance x = instance_new(&r, p, fma_by_libm);
        for (size_t threads = 1; threads <= 64; threads++) {
            cr_assert_eq(sb_set_threads(threads), SB_OK);
            instance_check(&x);
        }
        instance_free(&x);
    }
}

static void call_gemm(void *args)
{
    (void)sb_gemm(args);
}

Test(recipe, ignores_the_callers_floating_point_mode)
{
    rng r = {7};
    for (sb_type type = SB_F16; type <= SB_F64; type++) {
        instance x = instance_new(&r,
                                  (problem){type, INPUT_FINITE, 1, 7, 33, 3, 0.1, 0x1p-140, ROWS,
                                            COLUMNS, ROWS, ROWS, SB_PRODUCT_CHAIN},
                                  fma_by_mpfr);
        assert_same_in_every_mode(x.name, call_gemm, &x.args, type, x.elements, x.output,
                                  x.expected);
        instance_free(&x);
    }
}

/* The internal calls, as attention makes them: some rows and the first columns of a packed B. */
Test(recipe, holds_for_part_of_a_packed_weight)
{
    enum { N = 150, K = 700, SKIPPED = 5 };
    rng r = {8};
    for (size_t m = 1; m < 40; m += 6) {
        instance x =
            instance_new(&r,
                         (problem){SB_F32, INPUT_UNIT, 1, m, N, K, 0.3, 0, ROWS,
                                   m % 4 == 1 ? ROWS : COLUMNS, ROWS, ROWS, SB_PRODUCT_CHAIN},
                         fma_by_libm);
        sb_gemm_args g = x.args;
        sbi_view b = sbi_view_of(g.b, SB_F32, g.b_strides.row, g.b_strides.column);
        g.n = N - m;
        g.k = K - SKIPPED - m;
        g.b = sbi_at(b, SKIPPED, 0);
        g.y = memcpy(x.expected, x.before, m * N * sizeof(float));
        model_gemm(fma_by_libm, &g);

        size_t scratch_bytes = sbi_gemm_scratch_bytes(SB_F32, g.m, g.n, g.k);
        size_t packed_bytes = sbi_gemm_packed_bytes(SB_F32, K, N);
        guarded scratch = guarded_new(scratch_bytes);
        guarded memory = guarded_new(packed_bytes);
        for (size_t t = 0; use_target(t); t++) {
            sbi_view packed = sbi_gemm_pack(sbi_variant(), K, N, b,
                                            guarded_at(memory, GUARDED_END, packed_bytes));
            sbi_product product = {
                .m = g.m,
                .n = g.n,
                .k = g.k,
                .alpha = g.alpha,
                .a = sbi_rows_f32(g.a, K),
                .b = sbi_from(packed, SKIPPED, 0),
                .y = sbi_rows_f32(memcpy(x.output, x.before, m * N * sizeof(float)), N)};
            sbi_gemm(sbi_variant(), &product, guarded_at(scratch, GUARDED_END, scratch_bytes));
            assert_same_bits(SB_F32, m * N, x.output, x.expected, "packed, %s", x.name);
        }
        guarded_free(scratch);
        guarded_free(memory);
        instance_free(&x);
    }
}

Test(recipe, needs_at_most_2_mb_of_scratch)
{
    cr_assert_leq(sbi_gemm_scratch_bytes(SB_F64, SIZE_MAX, SIZE_MAX, SIZE_MAX), 2000000);
    cr_assert_leq(sbi_gemm_scratch_bytes(SB_F32, SIZE_MAX, SIZE_MAX, SIZE_MAX), 2000000);
}
