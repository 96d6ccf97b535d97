/* Lane unit: rounding estimates. */
#define LANES_DEPTH 1
#include "kernels/reduce/decide.h"
#include "kernels/reduce/survey.h"

#include "src/base/lanes/across.h"
#include "src/base/lanes/spans.h"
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

static bool decide_tile(const sbi_goal *shared_goal, size_t n, const sbi_estimates *sums,
                        const sbi_estimates *squares, double *results)
{
    /* A copy tells the compiler that storing results leaves the goal alone. */
    const sbi_goal goal = *shared_goal;
    bool decided = true;
    FOR_EACH_SPAN(s, n, {
        vf64 hi = load_span(sums->hi, s, 0.0);
        vf64 lo = load_span(sums->lo, s, 0.0);
        vf64 error = load_span(sums->error, s, 0.0);
        vf64 result = goal.variance ? decide_variance(hi, lo, error, load_span(squares->hi, s, 0.0),
                                                      load_span(squares->lo, s, 0.0),
                                                      load_span(squares->error, s, 0.0), &goal)
                                    : decide_sum(hi, lo, error, &goal);
        decided &= !any(is_nan(result));
        store(results + s.at, result);
    });
    return decided;
}

static bool settle_tile(const sbi_goal *shared_goal, size_t n, const sbi_estimates *surveys,
                        double *results)
{
    const sbi_goal goal = *shared_goal;
    bool done = true;
    FOR_EACH_SPAN(s, n, {
        vf64 hi = load_span(surveys->hi, s, 0.0);
        m64 settled =
            is_settled(hi, load_span(surveys->lo, s, 0.0), load_span(surveys->error, s, 0.0));
        vf64 result = load(results + s.at);
        done &= !any(both(is_nan(result), invert(settled)));
        store(results + s.at, choose(settled, settled_result(hi, &goal), result));
    });
    return done;
}

SBI_DEFINE const sbi_decision_loops SBI_PER_VARIANT(sbi_decisions) = {decide_one, decide_tile,
                                                                      settle_tile};
