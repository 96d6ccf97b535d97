/* The blocked product against its model, and the exact one against MPFR. */
#include "problem.h"

#include "src/linalg/exact.h"

#include <math.h>

static problem draw(rng *r, sb_product product, size_t batch, size_t m, size_t n, size_t k)
{
    problem p = draw_problem(r, batch, m, n, k);
    p.product = product;
    return p;
}

Test(blocked, matches_mpfr_at_the_ends_of_stretches_and_groups)
{
    static const size_t depths[] = {0, 1, 127, 128, 129, 256, 257, 4095, 4096, 4097, 4225, 8193};
    rng r = {21};
    for (size_t i = 0; i < 8 * SBI_COUNT(depths); i++) {
        problem p = draw(&r, SB_PRODUCT_BLOCKED, 1, 1 + i % 3, 1 + i % 5, depths[i / 8]);
        p.inputs = i % 4 == 0 ? INPUT_WIDE : INPUT_UNIT;
        check_problem(&r, p, fma_by_mpfr);
    }
}

/* In turn: transposed in registers, shallow passes, packed with few rows, with some, and with many.
 */
Test(blocked, holds_on_every_path_wherever_its_blocks_end)
{
    static const size_t rows[] = {1, 2, 4, 5, 24, 25, 100};
    static const size_t depths[] = {132, 250, 384, 1001, 4100, 8320};
    rng r = {22};
    for (size_t i = 0; i < 4 * SBI_COUNT(rows) * SBI_COUNT(depths); i++) {
        size_t m = rows[i / 4 % SBI_COUNT(rows)];
        size_t k = depths[i / 4 / SBI_COUNT(rows)];
        size_t n = m * k > 100000 ? 19 : 144 + rng_below(&r, 2) * 3;
        layout a = rng_below(&r, 4) ? ROWS : COLUMNS;
        sb_type type = i % 4 < 2 ? SB_F64 : rng_below(&r, 4) ? SB_F32 : SB_BF16;
        check_problem(&r,
                      (problem){type, INPUT_UNIT, 1, m, n, k, 0.3, i % 3 ? 0 : -1.5, a,
                                i % 2 ? COLUMNS : ROWS, IN_PLACE, ROWS, SB_PRODUCT_BLOCKED},
                      fma_by_libm);
    }
}

Test(blocked, holds_past_the_largest_blocks_and_on_threads)
{
    static const size_t shapes[][3] = {{1, 20011, 140}, {1300, 260, 270}, {60, 530, 4200}};
    rng r = {23};
    for (size_t i = 0; i < SBI_COUNT(shapes); i++) {
        const size_t *s = shapes[i];
        instance x =
            instance_new(&r,
                         (problem){i == 1 ? SB_F32 : SB_F64, INPUT_UNIT, 1, s[0], s[1], s[2], 0.7,
                                   0.2, ROWS, ROWS, IN_PLACE, ROWS, SB_PRODUCT_BLOCKED},
                         fma_by_libm);
        for (size_t threads = 1; threads <= 7; threads += 2) {
            cr_assert_eq(sb_set_threads(threads), SB_OK);
            instance_check(&x);
        }
        instance_free(&x);
    }
}

Test(exact, is_correctly_rounded_for_any_values_factors_and_layout)
{
    static const input_kind kinds[] = {INPUT_UNIT, INPUT_WIDE, INPUT_FINITE, INPUT_ANY};
    static const double extremes[] = {INFINITY, NAN, 0x1.234567p-1060, -0x1.89abcdefp1020,
                                      0x1.1p127};
    rng r = {24};
    for (size_t i = 0; i < 1200; i++) {
        problem p = draw(&r, SB_PRODUCT_EXACT, 1 + i % 2, 1 + i % 7, 1 + i % 37, i % 13);
        p.inputs = PICK(&r, kinds);
        p.alpha = rng_below(&r, 8) == 0 ? PICK(&r, extremes) : rng_below(&r, 2) ? 1 : p.alpha;
        p.beta = rng_below(&r, 8) == 0 ? PICK(&r, extremes) : p.beta;
        check_problem(&r, p, NULL);
    }
}

typedef enum hardness { INTEGERS, SPARSE, CANCELLING, NEAR_TIES, HARDNESSES } hardness;

/* Element p of a row of A, or of a column of B. */
static double hard_value(rng *r, hardness kind, sb_type type, bool in_a, size_t p, double before)
{
    double any = element_to_double(type, input_scaled(r, type, type == SB_F16 ? 5 : 30));
    int precision = element_format_of(type).fraction_bits + 1;
    switch (kind) {
    case INTEGERS:
        return (double)rng_below(r, p % 64 == 0 ? 6000 : 7) - 3;
    case SPARSE:
        return rng_below(r, 16) == 0 ? any : 0;
    case CANCELLING: /* in pairs, but for an odd one at the end */
        return p % 2 == 0 ? any : in_a ? -before : before;
    default: /* a midpoint, and then terms that a double loses beside it */
        if (p < 2)
            return in_a ? (p == 0 ? 1 : ldexp(1, -precision)) : 1;
        return p < 4 ? ldexp((double)rng_below(r, 3) - 1, -20 - (int)rng_below(r, 50)) : 0;
    }
}

static void fill_hard(rng *r, hardness kind, sb_type type, bool in_a, size_t lines, size_t k,
                      void *x)
{
    double value = 0;
    for (size_t i = 0; i < lines * k; i++) {
        value = hard_value(r, kind, type, in_a, i % k, value);
        element_store(sb_type_size(type), x, i, element_from_double(type, value));
    }
}

static void check_hard(rng *r, hardness kind, problem p)
{
    instance x = instance_new(r,
                              (problem){p.type, INPUT_UNIT, 1, p.m, p.n, p.k, p.alpha, p.beta, ROWS,
                                        COLUMNS, IN_PLACE, ROWS, SB_PRODUCT_CHAIN},
                              fma_by_libm);
    size_t bytes = x.elements * sb_type_size(p.type);
    x.args.product = SB_PRODUCT_EXACT;
    fill_hard(r, kind, p.type, true, p.m, p.k, (void *)x.args.a);
    fill_hard(r, kind, p.type, false, p.n, p.k, (void *)x.args.b);
    fill_hard(r, INTEGERS, p.type, true, p.m, p.n, x.before);
    memcpy(x.output, x.before, bytes);
    model_gemm(NULL, &x.args);
    memcpy(x.expected, x.output, bytes);
    for (size_t t = 0; use_target(t); t++) {
        cr_assert_eq(sb_set_threads(1 + 2 * (t % 2)), SB_OK);
        instance_check(&x);
    }
    instance_free(&x);
}

Test(exact, decides_ties_zeros_and_cancellation)
{
    static const double factors[][2] = {{1, 0}, {3, 0}, {-1, 1}, {0.1, 0x1p-70}};
    rng r = {25};
    for (size_t i = 0; i < (size_t)HARDNESSES * 4 * 4; i++)
        check_hard(&r, (hardness)(i % HARDNESSES),
                   (problem){.type = (sb_type)(i / HARDNESSES % 4),
                             .m = 9,
                             .n = 35,
                             .k = 258 + rng_below(&r, 2),
                             .alpha = factors[i / HARDNESSES / 4][0],
                             .beta = factors[i / HARDNESSES / 4][1]});
}

Test(exact, holds_past_its_blocks)
{
    rng r = {26};
    for (hardness kind = INTEGERS; kind < HARDNESSES; kind++)
        check_hard(
            &r, kind,
            (problem){.type = SB_F32, .m = 515, .n = 521, .k = 5, .alpha = 1, .beta = kind % 2});
    check_problem(&r,
                  (problem){SB_F32, INPUT_UNIT, 1, 5, 7, 70000, 1, 0, ROWS, ROWS, ROWS, ROWS,
                            SB_PRODUCT_EXACT},
                  NULL);
}

/* The double nearest to alpha t is taken off again, so only what it lacks is left. */
Test(exact, scales_and_adds_inside_the_one_rounding_at_any_size)
{
    rng r = {27};
    for (size_t i = 0; i < 3000; i++) {
        double a[3];
        double b[3];
        input_fill(&r, SB_F64, i % 2 ? INPUT_FINITE : INPUT_WIDE, 3, a);
        input_fill(&r, SB_F64, INPUT_FINITE, 3, b);
        double c = 0;
        double got;
        double expected;
        sb_gemm_args g = sb_gemm_args_for(SB_F64, 1, 1, 3);
        g.product = SB_PRODUCT_EXACT;
        g.alpha = f64_from_bits(input_of_kind(&r, SB_F64, INPUT_FINITE));
        g.a = a;
        g.b = b;
        g.c = g.y = &c;
        model_gemm(NULL, &g);
        g.beta = -1;
        g.y = &expected;
        model_gemm(NULL, &g);
        g.y = &got;
        cr_assert_eq(sb_gemm(&g), SB_OK);
        assert_same_bits(SB_F64, 1, &got, &expected, "case %zu", i);
    }
}

static void call_gemm(void *args)
{
    (void)sb_gemm(args);
}

Test(products, ignore_the_callers_floating_point_mode)
{
    rng r = {28};
    for (size_t i = 0; i < 8; i++) {
        sb_type type = (sb_type)(i / 2);
        instance x = instance_new(&r,
                                  (problem){type, i % 2 ? INPUT_FINITE : INPUT_UNIT, 1, 3, 5,
                                            i % 2 ? 3 : 300, 0.1, 0x1p-140, ROWS, COLUMNS, ROWS,
                                            ROWS, i % 2 ? SB_PRODUCT_EXACT : SB_PRODUCT_BLOCKED},
                                  fma_by_mpfr);
        assert_same_in_every_mode(x.name, call_gemm, &x.args, type, x.elements, x.output,
                                  x.expected);
        instance_free(&x);
    }
}

Test(products, an_unknown_one_is_refused_and_scratch_is_bounded)
{
    sb_gemm_args g = sb_gemm_args_for(SB_F32, 0, 0, 0);
    g.product = 3;
    assert_refused(sb_gemm(&g), "3 is not an sb_product");
    for (sb_type type = SB_F16; type <= SB_F64; type++) {
        cr_assert_leq(sbi_blocked_scratch_bytes(type, SIZE_MAX, SIZE_MAX, SIZE_MAX), 4 << 20);
        cr_assert_leq(sbi_exact_gemm_scratch_bytes(type, SIZE_MAX, SIZE_MAX, SIZE_MAX), 8 << 20);
    }
}
