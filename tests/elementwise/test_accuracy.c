/* Every kernel against MPFR, on a sample. The full proof is the verifier's. */
#include "proof.h"
#include "sample.h"

enum { CONSTRUCTED = 1000, SEEDED = 1500, MOST_CASES = 8192 };

/* Runs all the cases in one call, in place where the types allow. */
static void check_cases(const sb_kernel *kernel, size_t n, const operands *cases)
{
    static uint64_t expected[MOST_CASES];
    static uint64_t a[MOST_CASES];
    static uint64_t b[MOST_CASES];
    static uint64_t separate[MOST_CASES];
    size_t size = sb_type_size(kernel->input_type);
    void *y = size == sb_type_size(kernel->output_type) ? a : separate;
    for (size_t i = 0; i < n; i++)
        expected[i] = i > 0 && memcmp(&cases[i], &cases[i - 1], sizeof *cases) == 0
                          ? expected[i - 1]
                          : expected_result(kernel, cases[i]);

    for (size_t t = 0; use_target(t); t++) {
        for (size_t i = 0; i < n; i++) {
            element_store(size, a, i, cases[i].a);
            element_store(size, b, i, cases[i].b);
        }
        call_contiguous(kernel, n, a, b, y);
        for (size_t i = 0; i < n; i++) {
            uint64_t got = element_load(sb_type_size(kernel->output_type), y, i);
            if (got == expected[i])
                continue;
            char message[JUDGE_MESSAGE_BYTES];
            judge_describe(message, kernel, cases[i], got, (verdict){"wrong", expected[i], 0});
            cr_assert_fail("%s, position %zu of %zu", message, i, n);
        }
    }
}

Test(accuracy, special_constructed_and_seeded_inputs_match_mpfr)
{
    static operands cases[MOST_CASES];
    for (size_t k = 0; k < sb_kernel_count(); k++) {
        const sb_kernel *kernel = sb_kernel_at(k);
        size_t n = case_special_count(kernel) + CONSTRUCTED + SEEDED;
        if (plan_for(kernel, 1).kind == PLAN_HALF) /* their digests cover every input */
            n = case_special_count(kernel) + 200;
        for (size_t i = 0; i < n; i++)
            cases[i] = case_at(kernel, CONSTRUCTED, i);
        check_cases(kernel, n, cases);
    }
}

/* Each hard input visits every lane of a vector of ordinary ones, and then fills whole vectors. */
Test(accuracy, the_hardest_inputs_match_mpfr_in_place)
{
    enum { SPACING = 67 };
    static operands cases[MOST_CASES];
    operands hardest[RECORDS_MAX_HARDEST];
    size_t total = 0;
    for (size_t k = 0; k < sb_kernel_count(); k++) {
        const sb_kernel *kernel = sb_kernel_at(k);
        size_t hard = hardest_inputs(kernel, hardest);
        uint64_t ordinary = element_from_double(kernel->input_type, 0.75);
        size_t n = 0;
        for (size_t i = 0; i < hard * SPACING; i++)
            cases[n++] = i % SPACING ? (operands){ordinary, ordinary} : hardest[i / SPACING];
        for (size_t i = 0; hard > 0 && i < (size_t)3 * SPACING; i++)
            cases[n++] = hardest[i % hard];
        check_cases(kernel, n, cases);
        total += hard;
    }
    cr_assert_gt(total, 0);
}

Test(accuracy, every_kernel_has_been_proved_since_its_source_last_changed)
{
    for (size_t k = 0; k < sb_kernel_count(); k++) {
        plan p = plan_for(sb_kernel_at(k), 1);
        const char *name = p.kernel->name;
        operands row;
        if (records_read(DATA_FOLDER, RECORDS_PROOFS, p.kernel, &row, 1) != 1)
            cr_expect_fail("%s has no proof: run ./dev verify --record %s", name, name);
        else if (row.a != records_source_hash(p.kernel))
            cr_expect_fail("the proof of %s is stale: run ./dev verify --record %s", name, name);
        else if (plan_is_exhaustive(&p) &&
                 records_read(DATA_FOLDER, RECORDS_DIGESTS, p.kernel, &row, 1) != 1)
            cr_expect_fail("%s has no digest: run ./dev verify --record %s", name, name);
    }
}

Test(accuracy, every_16_bit_input_gives_the_proved_result)
{
    for (size_t k = 0; k < sb_kernel_count(); k++) {
        plan p = plan_for(sb_kernel_at(k), 1);
        operands digest;
        if (p.kind != PLAN_HALF ||
            records_read(DATA_FOLDER, RECORDS_DIGESTS, p.kernel, &digest, 1) != 1)
            continue;
        for (size_t t = 0; t < sb_target_count(); t++) {
            const char *target = sb_target_at(t);
            proof_options options = {&target, 1, .threads = 1, .digest_only = true};
            proof_result result;
            if (prove(&p, &options, &result) != NULL || result.digest != digest.a)
                cr_expect_fail("%s on %s has another digest: run samebits-verify on it",
                               p.kernel->name, target);
        }
    }
}
