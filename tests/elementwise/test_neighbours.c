/* One special lane sends a whole vector down a fast kernel's other path. Correct rounding makes two
 * paths agree by itself; for the fast kernels it is checked here, on every input. */
#include "support.h"

#include <math.h>
#include <string.h>

/* Every 16 elements end with a special one, so any vector of 16 lanes or more holds one. */
enum { RUN = 15, RUNS = 256, ORDINARY = RUN * RUNS, MIXED = (RUN + 1) * RUNS };

static void check_every_input(const sb_kernel *kernel)
{
    static uint32_t x[ORDINARY], expected[ORDINARY], mixed[MIXED], got[MIXED];
    for (size_t run = 0; run < RUNS; run++)
        mixed[run * (RUN + 1) + RUN] = f32_bits(run % 64 == 0 ? -1e30F : NAN);

    for (uint64_t first = 0; first <= UINT32_MAX; first += ORDINARY) {
        for (uint32_t i = 0; i < ORDINARY; i++)
            x[i] = (uint32_t)first + i;
        for (size_t run = 0; run < RUNS; run++)
            memcpy(&mixed[run * (RUN + 1)], &x[run * RUN], RUN * sizeof *x);
        if (sb_apply(kernel, ORDINARY, x, 1, expected, 1) != SB_OK ||
            sb_apply(kernel, MIXED, mixed, 1, got, 1) != SB_OK)
            cr_assert_fail("%s", sb_last_error());
        for (size_t run = 0; run < RUNS; run++)
            if (memcmp(&got[run * (RUN + 1)], &expected[run * RUN], RUN * sizeof *x) != 0)
                assert_same_bits(SB_F32, RUN, &got[run * (RUN + 1)], &expected[run * RUN],
                                 "%s of the inputs from 0x%08x on", kernel->name, x[run * RUN]);
    }
}

Test(neighbours, a_special_lane_changes_no_fast_result_on_any_input)
{
    size_t checked = 0;
    for (size_t i = 0; i < sb_kernel_count(); i++) {
        if (sb_kernel_at(i)->result_class == SB_FAST && sb_kernel_at(i)->input_type == SB_F32) {
            check_every_input(sb_kernel_at(i));
            checked++;
        }
    }
    cr_assert_gt(checked, 0);
    cr_log_info("%zu kernels on %s", checked, sb_target());
}
