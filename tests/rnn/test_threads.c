#include "problem.h"

Test(threads, every_output_is_the_same_at_every_thread_count)
{
    const shape shapes[] = {{LSTM, 20, 50, 2, 2, 8, 23}, {GRU, 70, 65, 3, 1, 6, 18}};
    for (size_t k = 0; k < 2; k++) {
        problem *alone = problem_new(shapes[k]);
        cr_assert_eq(sb_set_threads(1), SB_OK);
        problem_run(alone);
        for (size_t threads = 2; threads <= 8; threads++) {
            problem *shared = problem_new(shapes[k]);
            cr_assert_eq(sb_set_threads(threads), SB_OK);
            problem_run(shared);
            assert_same_outputs(shared, alone, "on threads");
            problem_free(shared);
        }
        problem_free(alone);
    }
}
