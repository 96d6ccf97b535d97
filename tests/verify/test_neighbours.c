/* The verifier's neighbours force the paths that they are meant to, and a fault there is found. The
 * linker sends the library's calls of sbi_refine through this file. */
#include "proof.h"
#include "support.h"

#define LANES_DEPTH 1
#include "kernels/f32/exp_pairs.h"
#include "src/base/refine.h"

typedef void refine_function(sbi_refiner refiner, sb_type type, size_t n, const void *a,
                             const void *b, const void *other, void *y);
refine_function real_refine __asm__("__real_sbi_refine");
refine_function counted_refine __asm__("__wrap_sbi_refine");

static size_t lanes_seen;
static uint64_t watched;       /* an f32 input */
static bool watched_was_moved; /* out of its run of consecutive floats */
static uint32_t spoiler; /* unless 0, an input whose presence in the last lane spoils the first */

void counted_refine(sbi_refiner refiner, sb_type type, size_t n, const void *a, const void *b,
                    const void *other, void *y)
{
    real_refine(refiner, type, n, a, b, other, y);
    lanes_seen += n;
    for (size_t i = 0; type == SB_F32 && i < n; i++)
        if (element_load(sizeof(float), a, i) == watched)
            watched_was_moved = element_load(sizeof(float), a, n - 1) != watched + (n - 1 - i);
    if (spoiler != 0 && n > 1 && element_load(sizeof(float), a, n - 1) == spoiler)
        element_store(sizeof(float), y, 0, element_load(sizeof(float), y, 0) ^ 1);
}

/* 0 if the kernel has none. */
static uint64_t neighbour_named(const plan *p, const char *name)
{
    neighbour found[MAX_NEIGHBOURS];
    int count = neighbours_find(p, found);
    cr_assert_geq(count, 0, "%s", p->kernel->name);
    for (int i = 0; i < count; i++)
        if (strcmp(found[i].name, name) == 0)
            return found[i].bits;
    return 0;
}

static uint64_t hardest_of(const sb_kernel *kernel)
{
    operands hardest[RECORDS_MAX_HARDEST];
    cr_assert_gt(records_read(DATA_FOLDER, RECORDS_HARDEST, kernel, hardest, RECORDS_MAX_HARDEST),
                 0);
    return hardest[0].a;
}

/* The lanes of all vectors that went to be refined, in a block from the neighbour up. */
static size_t lanes_refined_beside(plan p, uint64_t bits)
{
    static block b;
    p.neighbour_period = neighbour_period_on(sb_target());
    p.neighbour = bits;
    lanes_seen = 0;
    block_run(&b, &p, bits, bits + BLOCK);
    return lanes_seen;
}

Test(neighbours, the_open_one_sends_every_vector_to_be_refined)
{
    int checked = 0;
    for (size_t k = 0; k < sb_kernel_count(); k++) {
        plan p = plan_for(sb_kernel_at(k), 1);
        /* sqrt is one instruction. The search for a half takes long, so two stand for all. */
        bool is_wanted = p.kind == PLAN_F32 ? strcmp(p.kernel->function, "sqrt") != 0
                                            : strcmp(p.kernel->name, "exp_f16") == 0 ||
                                                  strcmp(p.kernel->name, "silu_bf16") == 0;
        if (!is_wanted || p.kernel->result_class == SB_FAST ||
            p.kernel->output_type != p.kernel->input_type)
            continue;
        uint64_t open = (p.laws & SLOW) ? hardest_of(p.kernel) : neighbour_named(&p, "open");
        for (size_t t = 0; use_target(t); t++) {
            size_t least = neighbour_period_on(sb_target()) == 0 ? 1 : BLOCK + BLOCK / 16;
            cr_expect_geq(lanes_refined_beside(p, open), least, "%s on %s", p.kernel->name,
                          sb_target());
        }
        checked++;
    }
    cr_assert_gt(checked, 30);
}

Test(neighbours, the_retry_one_fails_the_first_try_and_passes_the_second)
{
    static const struct {
        const char *kernel;
        vf32 (*first_try)(vf32 x, m32 *decided);
    } kernels[] = {{"exp_f32", try_exp}, {"exp2_f32", try_exp2}};
    for (size_t k = 0; k < SBI_COUNT(kernels); k++) {
        plan p = plan_for(sb_find_kernel(kernels[k].kernel), 1);
        uint32_t retry = (uint32_t)neighbour_named(&p, "retry");
        cr_assert_neq(retry, 0, "%s is not listed with TWO_TRIES", kernels[k].kernel);
        m32 decided;
        kernels[k].first_try(f32_from_bits(retry), &decided);
        cr_expect_not(decided, "%s", kernels[k].kernel);
        cr_expect_lt(lanes_refined_beside(p, retry), BLOCK / 8, "%s", kernels[k].kernel);
    }
}

/* A draft packs the open lanes into vectors of their own. */
static bool is_drafted(const plan *p, uint64_t open, size_t position)
{
    static block b;
    watched = open;
    watched_was_moved = false;
    block_run(&b, p, open - position, open + BLOCK);
    return watched_was_moved;
}

Test(neighbours, a_proof_runs_with_the_draft_and_without_it)
{
    plan with = plan_for(sb_find_kernel("log_f32"), 1);
    plan without = plan_without_draft(&with);
    uint64_t open = neighbour_named(&with, "open");
    for (size_t t = 0; use_target(t); t++) {
        for (size_t i = 1; i < BLOCK && neighbour_period_on(sb_target()) != 0; i += 64) {
            cr_expect(is_drafted(&with, open, i), "at %zu on %s", i, sb_target());
            cr_expect_not(is_drafted(&without, open, i), "at %zu on %s", i, sb_target());
        }
    }
}

Test(neighbours, a_fault_that_shows_only_beside_one_fails_the_proof)
{
    const char *target = sb_target_at(sb_target_count() - 1);
    if (neighbour_period_on(target) == 0)
        cr_skip_test("this build or CPU has no SIMD target");
    proof_options options = {&target, 1, .threads = 1};
    proof_result result;
    plan p = plan_for(sb_find_kernel("exp_f32"), 32749);
    cr_assert_null(prove(&p, &options, &result));
    cr_assert_eq(result.faults, 0);
    spoiler = (uint32_t)neighbour_named(&p, "open");
    cr_assert_null(prove(&p, &options, &result));
    cr_assert_gt(result.faults, 0);
}
