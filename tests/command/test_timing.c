#include "common/timing.h"

#include <criterion/criterion.h>
#include <stdint.h>

enum { RIVALS = 3 };

/* A call of rival i lasts at least i + 1 units. */
static const double UNIT = 1e-4;

typedef struct track {
    size_t turns[RIVALS];
    size_t order[64]; /* of the turns */
    size_t count;
    size_t leaves_in_turn[RIVALS]; /* 0 for never */
    double preparation;            /* seconds */
} track;

static void spend(double seconds)
{
    double end = seconds_now() + seconds;
    while (seconds_now() < end) {
    }
}

static bool run(void *context, size_t rival, size_t calls)
{
    track *t = context;
    if (calls == 0) {
        t->order[t->count++ % 64] = rival;
        spend(t->preparation);
        return ++t->turns[rival] != t->leaves_in_turn[rival];
    }
    spend(UNIT * (double)(calls * (rival + 1)));
    return true;
}

Test(timing, rivals_take_turns_for_at_most_the_rounds_given)
{
    track t = {0};
    race_result results[RIVALS];
    race(&(race_rules){.seconds = 1000, .most_rounds = 4}, run, &t, RIVALS, results);
    cr_assert_eq(t.count, 4 * RIVALS);
    for (size_t i = 0; i < t.count; i++)
        cr_expect_eq(t.order[i], i % RIVALS);
}

Test(timing, the_least_rounds_run_when_the_time_is_up)
{
    track t = {0};
    race_result results[RIVALS];
    race(&(race_rules){.least_rounds = 2, .most_rounds = 9}, run, &t, RIVALS, results);
    cr_expect_eq(t.count, 2 * RIVALS);
}

/* A busy machine stretches slices, so the upper bound only tells a call from a whole slice. */
Test(timing, gives_the_time_of_one_call_without_the_preparation)
{
    track t = {.preparation = 100 * UNIT};
    race_rules rules = {.slice_seconds = 8 * UNIT, .least_rounds = 20, .most_rounds = 20};
    race_result results[RIVALS];
    race(&rules, run, &t, RIVALS, results);
    for (size_t i = 0; i < RIVALS; i++) {
        cr_expect_geq(results[i].seconds, 0.99 * UNIT * (double)(i + 1));
        cr_expect_lt(results[i].seconds, rules.slice_seconds);
        cr_expect_geq(results[i].seconds * (double)results[i].calls, 0.99 * rules.slice_seconds);
    }
}

Test(timing, a_rival_that_leaves_has_no_time_and_the_race_ends_with_the_last)
{
    track t = {.leaves_in_turn = {1, 3, 2}};
    race_result results[RIVALS];
    race(&(race_rules){.seconds = 1000, .most_rounds = SIZE_MAX}, run, &t, RIVALS, results);
    for (size_t i = 0; i < RIVALS; i++) {
        cr_expect(isnan(results[i].seconds));
        cr_expect_eq(t.turns[i], t.leaves_in_turn[i]);
    }
}

Test(timing, the_spread_is_the_median_slice_over_the_best)
{
    race_result result = {.seconds = INFINITY};
    const double slices[] = {4, 1000, 2, 3, 2.5, 500, 2.25, 2.125, 2000};
    const double spreads[] = {0, 249, 1, 1, 0.5, 1, 0.5, 0.5, 0.5};
    for (size_t i = 0; i < sizeof slices / sizeof *slices; i++) {
        race_keep(&result, slices[i]);
        cr_expect(race_spread(&result) == spreads[i], "after %zu slices", i + 1);
    }
}
