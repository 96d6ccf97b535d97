/* The verifier finds faults that we plant in a kernel's results. */
#include "proof.h"
#include "support.h"

#include <math.h>
#include <unistd.h>

static plan plan_named(const char *name, uint32_t step)
{
    const sb_kernel *kernel = sb_find_kernel(name);
    cr_assert_not_null(kernel, "no kernel %s", name);
    return plan_for(kernel, step);
}

static uint64_t faults_in(const plan *p, const block *b)
{
    tally counts = {.log = NULL};
    checker c = {.plan = p, .tally = &counts, .screen = screen_new(p)};
    check_block(&c, b);
    screen_free(c.screen);
    return counts.faults;
}

/* Adds `change` to the pattern of one result in the block that starts at this index. */
static void assert_caught(const char *name, uint64_t first, int64_t change)
{
    static block b;
    plan p = plan_named(name, 1);
    size_t size = sb_type_size(p.kernel->output_type);
    for (size_t at = 0; at < BLOCK; at += BLOCK / 3) {
        block_run(&b, &p, first, first + BLOCK);
        uint64_t digest = block_digest(&b, &p);
        cr_assert_eq(faults_in(&p, &b), 0, "%s", name);
        element_store(size, &b.y, at, element_load(size, &b.y, at) + (uint64_t)change);
        cr_assert_gt(faults_in(&p, &b), 0, "%s, result %zu from 0x%llx", name, at,
                     (unsigned long long)first);
        cr_assert_neq(block_digest(&b, &p), digest, "%s", name);
    }
}

Test(verifier, catches_one_ulp_in_every_kind_of_f32_range)
{
    static const char *const names[] = {"exp_f32", "log_f32", "silu_f32", "cos_f32", "tan_f32"};
    static const float starts[] = {0, 0x1p-130F, 0x1p-24F, 1, -3, -100, 1e30F, INFINITY, NAN};
    for (size_t k = 0; k < sizeof names / sizeof *names; k++)
        for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
            assert_caught(names[k], f32_bits(starts[i]) / BLOCK * BLOCK, i % 2 ? 1 : -1);
}

Test(verifier, catches_one_ulp_in_half_types_conversions_and_pairs)
{
    static const char *const pairs[] = {"pow_f32", "atan2_f16", "hypot_bf16", "logaddexp_f32"};
    for (size_t k = 0; k < sizeof pairs / sizeof *pairs; k++)
        assert_caught(pairs[k], 1000000, 1);
    assert_caught("exp_bf16", 0x3c00, 1);
    assert_caught("f32_to_f16", 0x3f801000, 1);
    assert_caught("f32_to_bf16", 0x7f800000, 1);
    assert_caught("f32_to_f64", 0, 1);
    assert_caught("f64_to_f16", 0, 1);
}

Test(verifier, catches_one_ulp_in_f64_by_mpfr_and_by_the_screen)
{
    static const char *const names[] = {"sqrt_f64", "exp_f64", "log1p_f64", "tanh_f64"};
    for (size_t k = 0; k < sizeof names / sizeof *names; k++) {
        assert_caught(names[k], 0, 1);
        assert_caught(names[k], 1000001, 1);
        assert_caught(names[k], 2000001, -1);
    }
    assert_caught("exp_fast_f64", 1000001, 4);
    assert_caught("tanh_fast_f64", 1000001, 8);
}

Test(verifier, catches_a_fast_kernel_that_breaks_any_promise)
{
    assert_caught("exp_fast_f32", f32_bits(3), 8);
    assert_caught("exp_fast_f32", f32_bits(-200), INT64_C(1) << 31); /* -0 */
    assert_caught("exp_fast_f32", f32_bits(200), -1);                /* no overflow */
    assert_caught("exp_fast_f32", f32_bits(NAN), 1);                 /* another NaN */
    assert_caught("sigmoid_fast_f32", f32_bits(40), 1);              /* above 1 */
}

Test(verifier, reports_a_kernel_that_computes_another_function)
{
    const char *target = sb_target();
    proof_options options = {&target, 1, .threads = 2};
    proof_result result;
    plan p = plan_named("sqrt_f32", 32749);
    cr_assert_null(prove(&p, &options, &result));
    cr_assert_eq(result.faults, 0);
    p.function = oracle_find("cbrt");
    cr_assert_null(prove(&p, &options, &result));
    cr_assert_gt(result.faults, 0);
}

/* A tie rounds differently once it is nudged to one side or the other. */
static bool is_tie(const sb_kernel *kernel, operands in)
{
    MPFR_DECL_INIT(a, 53);
    MPFR_DECL_INIT(b, 53);
    MPFR_DECL_INIT(y, 60);
    oracle_set(a, kernel->input_type, in.a);
    oracle_set(b, kernel->input_type, in.b);
    oracle_value(oracle_find(kernel->function), y, a, b);
    if (!mpfr_regular_p(y))
        return false;
    mpfr_nextbelow(y);
    uint64_t below = oracle_round(kernel->output_type, y);
    mpfr_nextabove(y);
    mpfr_nextabove(y);
    return below != oracle_round(kernel->output_type, y);
}

Test(verifier, constructed_cases_are_rich_in_ties)
{
    static const char *const names[] = {"pow_f32",    "pow_f16",   "hypot_f32",
                                        "hypot_bf16", "atan2_f32", "f64_to_f16"};
    for (size_t k = 0; k < sizeof names / sizeof *names; k++) {
        const sb_kernel *kernel = plan_named(names[k], 1).kernel;
        int ties = 0;
        for (uint64_t i = 0; i < 1000; i++)
            ties += is_tie(kernel, case_constructed(kernel, i));
        cr_expect_gt(ties, 30, "%s has only %d ties in 1000 cases", names[k], ties);
    }
}

Test(verifier, records_replace_one_kernels_rows_and_keep_the_rest)
{
    char path[] = "/tmp/samebits-records-XXXXXX";
    cr_assert_eq(close(mkstemp(path)), 0);
    const char *file = path + strlen("/tmp/");
    const sb_kernel *first = plan_named("exp_f32", 1).kernel;
    const sb_kernel *second = plan_named("pow_f32", 1).kernel;
    const operands written[] = {{1, 2}, {3, 4}};
    operands read[3];
    cr_expect(records_replace("/tmp", file, second, written, 2));
    cr_expect(records_replace("/tmp", file, first, written, 2));
    cr_expect(records_replace("/tmp", file, first, written + 1, 1));
    cr_expect(records_read("/tmp", file, first, read, 3) == 1 && read[0].a == 3);
    cr_expect_eq(records_read("/tmp", file, second, read, 3), 2);
    cr_expect_arr_eq(read, written, sizeof written);
    unlink(path);
}
