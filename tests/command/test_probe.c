/* `samebits sweep` on made-up array kernels. */
#include "command/probe.h"

#include <criterion/criterion.h>
#include <criterion/redirect.h>

#include <stdio.h>

static float plain_sum(size_t n, const float *x)
{
    float sum = 0;
    for (size_t i = 0; i < n; i++) {
        sum += x[i];
    }
    return sum;
}

static void sweep_plain_sum(probe *p, const array_kernel *kernel)
{
    for (size_t n = 1; n != 0; n = probe_next_length(p, n)) {
        float *x = probe_inputs(p, kernel->type, INPUT_ORDINARY, n);
        float whole = plain_sum(n, x);
        probe_shuffle(p, sizeof *x, n, x);
        float shuffled = plain_sum(n, x);
        probe_compare(p, "order", SB_F32, 1, &whole, &shuffled, "length %zu", n);
    }
}

static void record_inputs(probe *p, const array_kernel *kernel)
{
    probe_record(p, (int)kernel->type, 9, probe_inputs(p, kernel->type, INPUT_ANY, 9));
}

static void record_target(probe *p, const array_kernel *kernel)
{
    (void)kernel;
    probe_record(p, PROBE_U8, 2, sb_target());
}

static void record_threads(probe *p, const array_kernel *kernel)
{
    (void)kernel;
    probe_record(p, PROBE_U64, 1, &(uint64_t){p->threads});
}

static void record_refusal(probe *p, const array_kernel *kernel)
{
    (void)kernel;
    probe_ok(p, sb_set_target("abacus"));
}

static void expect_sweep(probe_callback *sweep, probe_callback *record, int status,
                         const char *words)
{
    cr_redirect_stdout();
    entry made_up = {{"made_up", SB_RECIPE, SB_F32, sweep, record, NULL, NULL}, "test", NULL};
    cr_expect_eq(run_sweep(&(request){.kernels = {&made_up, 1}}), status);
    (void)fclose(stdout);
    char text[2048] = "";
    cr_assert_gt(fread(text, 1, sizeof text - 1, cr_get_redirected_stdout()), 0);
    cr_expect_not_null(strstr(text, words), "%s", text);
}

Test(probe, draws_the_same_inputs_in_every_run)
{
    expect_sweep(NULL, record_inputs, 0, "All bits agree");
}

Test(probe, finds_a_sum_that_depends_on_order)
{
    expect_sweep(sweep_plain_sum, record_inputs, 1, "check   order\n  case    length ");
}

Test(probe, finds_results_that_depend_on_the_target)
{
    bool has_simd = sb_target_count() > 1;
    expect_sweep(NULL, record_target, has_simd, has_simd ? "check   targets" : "All bits agree");
}

Test(probe, finds_results_that_depend_on_threads)
{
    expect_sweep(NULL, record_threads, 1, "with 2 threads");
}

Test(probe, fails_a_kernel_whose_call_is_refused)
{
    expect_sweep(NULL, record_refusal, 1, "abacus");
}

Test(probe, steps_through_short_lengths_then_block_edges)
{
    static const size_t steps[][2] = {{1, 2},     {69, 70},   {70, 127},  {127, 128},
                                      {128, 129}, {129, 255}, {257, 300}, {300, 0}};
    probe p = {.request = &(request){.max_length = 300}};
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        cr_expect_eq(probe_next_length(&p, steps[i][0]), steps[i][1], "after %zu", steps[i][0]);
    }
}
