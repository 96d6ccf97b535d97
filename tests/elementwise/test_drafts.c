/* Long arrays get the same bits however many of their lanes a draft leaves open, and wherever. The
 * scalar target has no drafts, so it gives the expected results. */
#include "plan.h"
#include "sample.h"
#include "src/base/compiler.h"

enum { LENGTH = 21000 }; /* a chunk that is given up, the run after it, and two more chunks */

/* From `first` on, one input in `period` is hard to round or NaN. */
typedef struct {
    size_t first, period;
} crowding;

static const crowding CROWDINGS[] = {{LENGTH, 1}, {0, 61},  {0, 9},    {0, 8},    {0, 7},    {0, 1},
                                     {256, 8},    {256, 1}, {3600, 1}, {4095, 2}, {20900, 1}};

static void fill(const sb_kernel *kernel, crowding c, void *x)
{
    sb_type type = kernel->input_type;
    operands hardest[RECORDS_MAX_HARDEST];
    size_t hard_count = hardest_inputs(kernel, hardest);
    int low = (int)fmax(facts_of(kernel->function)->low, -8);
    int high = (int)fmin(facts_of(kernel->function)->high, 8);
    rng generator = {c.first + c.period};
    for (size_t i = 0; i < LENGTH; i++) {
        uint64_t bits = input_uniform(&generator, type, low, high);
        if (i >= c.first && i % c.period == 0)
            bits = i % 251 < hard_count && i < LENGTH / 8 ? hardest[i % 251].a
                                                          : element_format_of(type).nan;
        element_store(sb_type_size(type), x, i, bits);
    }
}

static void check(const sb_kernel *kernel, crowding c)
{
    static float x[LENGTH], y[LENGTH], expected[LENGTH];
    fill(kernel, c, x);
    cr_assert_eq(sb_set_target("scalar"), SB_OK);
    call_contiguous(kernel, LENGTH, x, NULL, expected);
    for (size_t t = 0; use_target(t); t++) {
        for (int in_place = 0; in_place < 2 && strcmp(sb_target(), "scalar") != 0; in_place++) {
            memcpy(y, x, sizeof y);
            call_contiguous(kernel, LENGTH, in_place ? y : x, NULL, y);
            assert_same_bits(kernel->output_type, LENGTH, y, expected,
                             "%s%s, one in %zu open from %zu", kernel->name,
                             in_place ? " in place" : "", c.period, c.first);
        }
    }
}

Test(drafts, any_crowding_of_open_lanes_gives_the_same_bits)
{
    int checked = 0;
    for (size_t k = 0; k < sb_kernel_count(); k++) {
        plan p = plan_for(sb_kernel_at(k), 1);
        for (size_t i = 0; plan_has_draft(&p) && i < SBI_COUNT(CROWDINGS); i++, checked++)
            check(p.kernel, CROWDINGS[i]);
    }
    cr_assert_gt(checked, 0);
}
