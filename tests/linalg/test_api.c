/* The typed functions, known answers, and misuse. */
#include "problem.h"

#include <math.h>

static void call_typed(void *args)
{
    const sb_gemm_args *g = args;
    sb_transpose ta = g->a_strides.row == 1 ? SB_TRANSPOSE : SB_NO_TRANSPOSE;
    sb_transpose tb = g->b_strides.row == 1 ? SB_TRANSPOSE : SB_NO_TRANSPOSE;
    ptrdiff_t lda = g->a_strides.row * g->a_strides.column;
    ptrdiff_t ldb = g->b_strides.row * g->b_strides.column;
    if (g->type == SB_F32)
        (void)sb_gemm_f32(ta, tb, g->m, g->n, g->k, (float)g->alpha, g->a, lda, g->b, ldb,
                          (float)g->beta, g->y, g->y_strides.row);
    else
        (void)sb_gemm_f64(ta, tb, g->m, g->n, g->k, g->alpha, g->a, lda, g->b, ldb, g->beta, g->y,
                          g->y_strides.row);
}

Test(api, typed_products_take_transposes_and_leading_dimensions)
{
    rng r = {1};
    for (unsigned i = 0; i < 8; i++) {
        problem p = {i & 4 ? SB_F64 : SB_F32,
                     INPUT_UNIT,
                     1,
                     9,
                     21,
                     13,
                     0.3,
                     -1.7,
                     i & 1 ? PADDED_COLUMNS : PADDED_ROWS,
                     i & 2 ? PADDED_COLUMNS : PADDED_ROWS,
                     IN_PLACE,
                     PADDED_ROWS,
                     SB_PRODUCT_CHAIN};
        instance x = instance_new(&r, p, fma_by_mpfr);
        memcpy(x.output, x.before, x.elements * sb_type_size(p.type));
        call_typed(&x.args);
        assert_same_bits(p.type, x.elements, x.output, x.expected, "typed %s", x.name);
        instance_free(&x);
    }
}

Test(api, a_linear_layer_adds_its_bias_or_none)
{
    rng r = {2};
    for (int beta = 0; beta <= 1; beta++) {
        instance x = instance_new(&r,
                                  (problem){SB_F32, INPUT_UNIT, 1, 5, 40, 24, 1, beta, PADDED_ROWS,
                                            PADDED_COLUMNS, ONE_ROW, PADDED_ROWS, SB_PRODUCT_CHAIN},
                                  fma_by_mpfr);
        const sb_gemm_args *g = &x.args;
        memcpy(x.output, x.before, x.elements * sizeof(float));
        cr_assert_eq(sb_linear_f32(g->m, g->n, g->k, g->a, g->a_strides.row, g->b,
                                   g->b_strides.column, g->c, g->y, g->y_strides.row),
                     SB_OK);
        assert_same_bits(SB_F32, x.elements, x.output, x.expected, "linear %s", x.name);
        instance_free(&x);
    }
}

/* Dense, untransposed, with an alpha of 1 and a beta of 0. */
static void multiply(size_t m, size_t n, size_t k, const float *a, const float *b, float *c)
{
    cr_assert_eq(sb_gemm_f32(SB_NO_TRANSPOSE, SB_NO_TRANSPOSE, m, n, k, 1, a, (ptrdiff_t)k, b,
                             (ptrdiff_t)n, 0, c, (ptrdiff_t)n),
                 SB_OK, "%s", sb_last_error());
}

static void scale_by_subnormal(void *c)
{
    static const float a = 0x1p100F;
    static const float b = 3;
    (void)sb_gemm_f32(SB_NO_TRANSPOSE, SB_NO_TRANSPOSE, 1, 1, 1, 0x1p-140F, &a, 1, &b, 1, 0, c, 1);
}

Test(api, a_subnormal_alpha_counts_in_every_mode)
{
    float c = 0;
    assert_same_in_every_mode("sb_gemm_f32", scale_by_subnormal, &c, SB_F32, 1, &c,
                              &(float){0x3p-40F});
}

Test(api, beta_0_ignores_c_and_alpha_0_still_reads_a)
{
    float c = NAN;
    multiply(1, 1, 1, &(float){2}, &(float){3}, &c);
    assert_bits(SB_F32, f32_bits(c), f32_bits(6), "beta 0");
    cr_assert_eq(sb_gemm_f32(SB_NO_TRANSPOSE, SB_NO_TRANSPOSE, 1, 1, 1, 0, &(float){-NAN}, 1,
                             &(float){3}, 1, 1, &c, 1),
                 SB_OK);
    assert_bits(SB_F32, f32_bits(c), 0x7fc00000, "alpha 0");
}

Test(api, an_underflowing_chain_is_plus_zero_with_or_without_padding)
{
    static const float a[] = {-0x1p-100F, 0};
    static const float b[] = {0x1p-100F, 0};
    for (size_t t = 0; use_target(t); t++) {
        for (size_t k = 1; k <= 2; k++) {
            float c = 1;
            multiply(1, 1, k, a, b, &c);
            assert_bits(SB_F32, f32_bits(c), 0, "k = %zu", k);
        }
    }
}

/* The correctly rounded sum is 1, which the chain misses by one place. */
Test(cases, three_weights_have_one_sum_alone_and_in_each_row)
{
    static const float ones[] = {1, 1, 1};
    static const float rows[] = {0.7372549F, 0.25882354F, 0.00392157F,
                                 0.7372549F, 0.25882354F, 0.00392157F};
    float sum = 0;
    for (size_t i = 0; i < 3; i++)
        sum = (float)fma_by_mpfr(SB_F32, rows[i], 1, sum);
    for (size_t t = 0; use_target(t); t++) {
        for (size_t m = 1; m <= 2; m++) {
            float c[2];
            multiply(m, 1, 3, rows, ones, c);
            assert_same_bits(SB_F32, m, c, (float[]){sum, sum}, "%zu rows", m);
        }
    }
}

Test(cases, an_entry_ignores_the_width_of_a_zero_filled_product)
{
    static const float a[6 * 2] = {1.0791796445846558F, 0.30579063296318054F};
    for (size_t t = 0; use_target(t); t++) {
        for (size_t n = 33; n <= 34; n++) {
            float b[2 * 34] = {-0.14987720549106598F};
            float c[6 * 34];
            b[n] = 0.9887046217918396F;
            multiply(6, n, 2, a, b, c);
            double chain = fma_by_mpfr(SB_F32, a[1], b[n], fma_by_mpfr(SB_F32, a[0], b[0], 0));
            assert_bits(SB_F32, f32_bits(c[0]), f32_bits((float)chain), "n = %zu", n);
        }
    }
}

Test(cases, a_444_by_56_matrix_times_a_vector_ignores_threads)
{
    for (size_t threads = 1; threads <= 6; threads += 5) {
        cr_assert_eq(sb_set_threads(threads), SB_OK);
        check_problem(&(rng){3},
                      (problem){SB_F32, INPUT_UNIT, 1, 444, 1, 56, 1, 0, ROWS, ROWS, ROWS, ROWS,
                                SB_PRODUCT_CHAIN},
                      fma_by_mpfr);
    }
}

Test(cases, a_row_times_a_large_matrix_is_the_same_alone_and_in_a_pair)
{
    enum { N = 1000 };
    instance x = instance_new(
        &(rng){4},
        (problem){SB_F32, INPUT_UNIT, 1, 2, N, N, 1, 0, ROWS, ROWS, ROWS, ROWS, SB_PRODUCT_CHAIN},
        fma_by_libm);
    for (size_t t = 0; use_target(t); t++) {
        instance_check(&x);
        float alone[N];
        multiply(1, N, N, x.args.a, x.args.b, alone);
        assert_same_bits(SB_F32, N, alone, x.output, "one row");
    }
    instance_free(&x);
}

Test(misuse, empty_products_need_no_arrays)
{
    multiply(0, 3, 2, NULL, NULL, NULL);
    multiply(3, 0, 2, NULL, NULL, NULL);
    float c[] = {7, 7};
    multiply(1, 2, 0, NULL, NULL, c);
    assert_same_bits(SB_F32, 2, c, (float[]){0, 0}, "k = 0");
}

Test(misuse, typed_products_name_the_cause_and_leave_the_output)
{
    const sb_transpose no = SB_NO_TRANSPOSE;
    const float a[12] = {1};
    const float before[12] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
    float c[12];
    memcpy(c, before, sizeof c);
    assert_refused(sb_gemm_f32(no, no, 2, 3, 4, 1, a, 3, a, 3, 0, c, 3),
                   "lda is 3, less than the 4");
    assert_refused(sb_gemm_f32(SB_TRANSPOSE, no, 2, 3, 4, 1, a, 1, a, 3, 0, c, 3), "lda is 1");
    assert_refused(sb_gemm_f32(no, SB_TRANSPOSE, 2, 3, 4, 1, a, 4, a, 3, 0, c, 3), "ldb is 3");
    assert_refused(sb_gemm_f32(no, no, 2, 3, 4, 1, a, 4, a, 3, 0, c, -3), "ldc is -3");
    assert_refused(sb_gemm_f32((sb_transpose)112, no, 2, 3, 4, 1, a, 4, a, 3, 0, c, 3), "112");
    assert_refused(sb_gemm_f32(no, no, 2, 3, 4, 1, a, 4, NULL, 3, 0, c, 3),
                   "sb_gemm_f32: b is null");
    assert_refused(sb_gemm_f32(no, no, 2, 3, 4, 1, c, 4, a, 3, 0, c, 3), "overlaps a");
    assert_refused(sb_gemm_f32(no, no, SIZE_MAX, 3, 4, 1, a, 4, a, 3, 0, c, 3), "overflows");
    assert_refused(sb_gemm_f32(no, no, 2, 3, 4, 1, a, 4, a, 3, 0, c, PTRDIFF_MAX / 2), "overflows");
    assert_refused(sb_gemm_f64(no, no, 1, 1, 1, 1, NULL, 1, NULL, 1, 0, NULL, 1),
                   "sb_gemm_f64: a is null");
    assert_refused(sb_linear_f32(2, 3, 4, a, 4, a, 3, NULL, c, 3), "sb_linear_f32: ldw is 3");
    assert_refused(sb_linear_f32(2, 3, 4, a, 4, a, 4, c, c, 3), "overlaps bias");
    assert_same_bits(SB_F32, 12, c, before, "after errors");
}

Test(misuse, the_general_product_names_the_cause_and_leaves_the_output)
{
    instance x = instance_new(
        &(rng){5},
        (problem){SB_F16, INPUT_UNIT, 2, 3, 4, 5, 1, 1, ROWS, ROWS, ROWS, ROWS, SB_PRODUCT_CHAIN},
        fma_by_libm);
    enum { CASES = 10 };
    static const char *const causes[CASES] = {
        "args.struct_size is 0", "9 is not an sb_type", "c is null",  "elements overlap",
        "elements overlap",      "elements overlap",    "overlaps c", "size of a overflows",
        "size of b overflows",   "size of a overflows"};
    sb_gemm_args bad[CASES];
    for (size_t i = 0; i < CASES; i++)
        bad[i] = x.args;
    bad[0].struct_size = 0;
    bad[1].type = (sb_type)9;
    bad[2].c = NULL;
    bad[3].y_strides.batch = 0;
    bad[4].y_strides.row = 3;
    bad[5].y_strides.row = -1;
    bad[6].c = x.args.y;
    bad[6].c_strides.row = 0;
    bad[7].batch = SIZE_MAX / 4;
    bad[8].b_strides.column = PTRDIFF_MIN;
    bad[9].k = SIZE_MAX / 4;
    bad[9].a_strides.column = 0;
    assert_refused(sb_gemm(NULL), "args is null");
    for (size_t i = 0; i < CASES; i++)
        assert_refused(sb_gemm(&bad[i]), causes[i]);
    assert_same_bits(SB_F16, x.elements, x.output, x.expected, "after errors");
    instance_free(&x);
}
