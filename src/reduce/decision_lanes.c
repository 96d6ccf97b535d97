/* Lane unit: rounding estimates. */
#define LANES_DEPTH 1
#include "kernels/reduce/decide.h"

#include "src/base/lanes/across.h"
#include "src/reduce/loops.h"

static double decide_one(const sbi_goal *goal, const sbi_estimate *sum, const sbi_estimate *squares)
{
    vf64 hi = splat(sum->hi);
    vf64 lo = splat(sum->lo);
    vf64 error = splat(sum->error);
    if (!goal->variance)
        return first_lane(decide_sum(hi, lo, error, goal));
    return first_lane(decide_variance(hi, lo, error, splat(squares->hi), splat(squares->lo),
                                      splat(squares->error), goal));
}

SBI_INLINE vf64 load_before(const double *values, size_t i, size_t n)
{
    return i + LANES <= n ? load(values + i) : load_first(values + i, n - i, 0.0);
}

static bool decide_tile(const sbi_goal *shared_goal, size_t n, const sbi_estimates *sums,
                        const sbi_estimates *squares, double *results)
{
    /* A copy tells the compiler that storing results leaves the goal alone. */
    const sbi_goal goal = *shared_goal;
    bool decided = true;
    for (size_t i = 0; i < n; i += LANES) {
        vf64 hi = load_before(sums->hi, i, n);
        vf64 lo = load_before(sums->lo, i, n);
        vf64 error = load_before(sums->error, i, n);
        vf64 result = goal.variance ? decide_variance(hi, lo, error, load_before(squares->hi, i, n),
                                                      load_before(squares->lo, i, n),
                                                      load_before(squares->error, i, n), &goal)
                                    : decide_sum(hi, lo, error, &goal);
        decided &= !any(is_nan(result));
        store(results + i, result);
    }
    return decided;
}

SBI_DEFINE const sbi_decision_loops SBI_PER_VARIANT(sbi_decisions) = {decide_one, decide_tile};
