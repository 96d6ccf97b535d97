/* Chooses the trials of a sweep. */
#include "harness.h"

/* Two vectors of 16 lanes and a tail. */
enum { ROTATION_LENGTH = 35 };

/* Lengths past full_length take these in turn. Seven is prime, so each check meets every remainder
 * of the length by a vector width. */
static const sb_sweep_check TURNS[] = {SB_SWEEP_OFFSET, SB_SWEEP_STRIDE,     SB_SWEEP_IN_PLACE,
                                       SB_SWEEP_CHUNKS, SB_SWEEP_NEIGHBOURS, SB_SWEEP_PAGE_EDGE,
                                       SB_SWEEP_OFFSET};
enum { TURN_COUNT = sizeof TURNS / sizeof *TURNS, DISTINCT_TURNS = TURN_COUNT - 1 };

static bool applies(const harness *h, sb_sweep_check check)
{
    return (h->options.skip & check) == 0 &&
           (check != SB_SWEEP_STRIDE || h->subject.strided != NULL) &&
           (check != SB_SWEEP_IN_PLACE || h->size[A] == h->size[Y]) &&
           (check != SB_SWEEP_PAGE_EDGE || h->options.isolate);
}

static size_t below(harness *h, size_t bound)
{
    return (size_t)rng_below(&h->rng, bound);
}

static int any_input(harness *h)
{
    return (int)below(h, (size_t)h->subject.arity);
}

static void vary_strides(harness *h, trial *t)
{
    static const ptrdiff_t strides[] = {1, 1, -1, 2, -2, 3, MAX_STRIDE, -MAX_STRIDE};
    for (int array = A; array < ARRAYS; array++) {
        t->stride[array] = strides[below(h, sizeof strides / sizeof *strides)];
    }
    size_t form = below(h, 8);
    if (form == 0) {
        sbi_sweep_pool_broadcast(h, t, any_input(h));
    } else if (form == 1 && applies(h, SB_SWEEP_IN_PLACE)) {
        t->output = any_input(h);
    }
}

static void run_check(harness *h, sb_sweep_check check, size_t n)
{
    if (!applies(h, check) || !is_passing(h)) {
        return;
    }
    const pool *from = check == SB_SWEEP_NEIGHBOURS ? &h->hostile : &h->plain;
    trial t = sbi_sweep_trial(check, from, below(h, from->count), n);
    switch (check) {
    case SB_SWEEP_OFFSET:
        for (int array = A; array < ARRAYS; array++) {
            t.offset[array] = below(h, MAX_OFFSET);
        }
        break;
    case SB_SWEEP_STRIDE:
        vary_strides(h, &t);
        break;
    case SB_SWEEP_IN_PLACE:
        t.output = any_input(h);
        break;
    case SB_SWEEP_CHUNKS:
        t.chunk_seed = rng_next(&h->rng);
        break;
    case SB_SWEEP_PAGE_EDGE:
        t.placement = below(h, 4) == 0 ? AT_PAGE_START : AT_PAGE_END;
        break;
    default:
        break;
    }
    sbi_sweep_trial_run(h, &t);
}

/* Windows of one length, `step` apart, over a whole pool. */
static void walk(harness *h, sb_sweep_check check, const pool *from, size_t n, size_t step)
{
    for (size_t start = 0; start < from->count && is_passing(h); start += step) {
        trial t = sbi_sweep_trial(check, from, start, n);
        sbi_sweep_trial_run(h, &t);
    }
}

static void sweep_target(harness *h, size_t target, size_t targets)
{
    const sb_sweep_options *o = &h->options;
    size_t longest = o->max_length;
    walk(h, SB_SWEEP_ALONE, &h->plain, 1, 1);

    /* The windows follow one another through the pool. At one short length, every input also
     * visits every position. */
    size_t rotation = longest < ROTATION_LENGTH ? longest : ROTATION_LENGTH;
    for (size_t n = 1; n <= longest && is_passing(h); n++) {
        trial t = sbi_sweep_trial(SB_SWEEP_LENGTH, &h->plain, n * (n - 1) / 2 % h->plain.count, n);
        sbi_sweep_trial_run(h, &t);
        if (n == rotation) {
            walk(h, SB_SWEEP_LENGTH, &h->plain, n, 1);
        }
        for (size_t turn = 0; turn < TURN_COUNT; turn++) {
            if (n <= o->full_length ? turn < DISTINCT_TURNS : turn == n % TURN_COUNT) {
                run_check(h, TURNS[turn], n);
            }
        }
        if (o->progress != NULL && n % 64 == 0) {
            double share = (double)n / (double)longest;
            o->progress(o->progress_context, ((double)target + share * share) / (double)targets);
        }
    }

    /* However many inputs there are, each gets into a long array, and among hostile lanes. */
    walk(h, SB_SWEEP_LENGTH, &h->plain, longest, longest);
    if (applies(h, SB_SWEEP_NEIGHBOURS)) {
        walk(h, SB_SWEEP_NEIGHBOURS, &h->hostile, longest, longest);
    }
}

void sbi_sweep_all_targets(harness *h)
{
    sb_sweep_report *report = &h->outcome->report;
    const char *callers_target = h->subject.every_target ? sb_target() : NULL;
    size_t targets = h->subject.every_target ? sb_target_count() : 1;
    for (size_t target = 0; target < targets && is_passing(h); target++) {
        if (h->subject.every_target) {
            report->target = sb_target_at(target);
            (void)sb_set_target(report->target);
        }
        if (target == 0) {
            sbi_sweep_pools_fill(h);
        }
        sweep_target(h, target, targets);
    }
    h->outcome->finished = true;
    if (!is_passing(h)) {
        sbi_sweep_find_cause(h);
    }
    if (report->verdict == SB_SWEEP_DIFFERENT) {
        sbi_sweep_draw_map(h);
    }
    if (h->subject.every_target) {
        (void)sb_set_target(callers_target);
    }
}
