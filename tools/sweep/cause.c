/* Finds what a failure depends on.
 *
 * A trial varies more than its check names: a chunk has a length and an alignment too, and every
 * window has other values in it. So the failure is tried again in calls that vary one thing each,
 * simplest first, and the first in which it recurs replaces the trial in the report. */
#include "harness.h"

enum { REPEATS = 16, LONGEST_SEARCHED = 136, NEIGHBOUR_REACH = 64, LINE_BYTES = 64 };

/* A call that hung for the whole timeout need not get as long again. */
static const double RETRY_SECONDS = 2;

typedef struct retry {
    harness harness;
    const trial *trial;
    const char *target;
} retry;

static void run_retry(void *context)
{
    retry *r = context;
    if (r->target != NULL) {
        (void)sb_set_target(r->target);
    }
    sbi_sweep_execute(&r->harness, r->trial);
}

/* For a stray write, a crash or a hang. */
static bool misbehaves(const harness *h, const trial *t)
{
    outcome *o = h->outcome;
    retry r = {*h, t, o->report.target};
    outcome *again = r.harness.outcome = sbi_shared_open(sizeof *again);
    if (again == NULL) {
        return false;
    }
    bool recurs;
    if (o->report.verdict == SB_SWEEP_STRAY_WRITE) {
        run_retry(&r);
        recurs = again->report.verdict == SB_SWEEP_STRAY_WRITE;
        if (recurs) {
            memcpy(o->cause, again->cause, sizeof o->cause);
        }
    } else {
        double seconds = h->options.timeout < RETRY_SECONDS ? h->options.timeout : RETRY_SECONDS;
        recurs = sbi_isolate(&again->watch, seconds, run_retry, &r) == o->report.verdict;
    }
    sbi_shared_close(again, sizeof *again);
    return recurs;
}

static bool differs(harness *h, const trial *t, size_t position)
{
    sbi_sweep_execute(h, t);
    return !agree(h, h->outcome->report.expected, element_load(h->size[Y], h->got, position));
}

/* If the failure recurs in this trial, the trial becomes the report's. */
static bool explains(harness *h, const trial *t, size_t position)
{
    outcome *o = h->outcome;
    if (o->report.verdict != SB_SWEEP_DIFFERENT) {
        if (!misbehaves(h, t)) {
            return false;
        }
    } else if (differs(h, t, position)) {
        o->report.position = position;
        o->report.got = element_load(h->size[Y], h->got, position);
    } else {
        return false;
    }
    o->trial = *t;
    o->report.check = t->check;
    return true;
}

typedef struct inputs {
    uint64_t of[2];
} inputs;

static inputs inputs_at(const harness *h, const trial *t, size_t i)
{
    return (inputs){{pool_at(h, t->pool, A, t->start + i), pool_at(h, t->pool, B, t->start + i)}};
}

static void put(const harness *h, size_t i, inputs element)
{
    for (int array = A; array <= B; array++) {
        element_store(h->size[array], h->simpler.column[array], i, element.of[array]);
    }
}

/* Neighbours that cannot be to blame: the element's own inputs, or 1 for any that is not finite. */
static inputs bland(const harness *h, inputs element)
{
    uint64_t infinity = element_format_of(h->subject.input_type).infinity;
    for (int array = A; array <= B; array++) {
        if ((element.of[array] & infinity) == infinity) {
            element.of[array] = element_from_double(h->subject.input_type, 1);
        }
    }
    return element;
}

static bool explains_at(harness *h, sb_sweep_check check, inputs element, size_t n, size_t position)
{
    trial t = sbi_sweep_trial(check, &h->simpler, 0, n);
    put(h, position, element);
    if (explains(h, &t, position)) {
        return true;
    }
    put(h, position, bland(h, element));
    return false;
}

/* Looks for the shortest array in which the element differs. */
static bool length_explains(harness *h, inputs element, size_t n, size_t position)
{
    for (size_t i = 0; i < h->options.max_length; i++) {
        put(h, i, bland(h, element));
    }
    if (h->outcome->report.verdict == SB_SWEEP_DIFFERENT) {
        if (explains_at(h, SB_SWEEP_ALONE, element, 1, 0)) {
            return true;
        }
        for (size_t shorter = 2; shorter <= n && shorter <= LONGEST_SEARCHED; shorter++) {
            for (size_t i = 0; i < shorter; i++) {
                if (explains_at(h, SB_SWEEP_LENGTH, element, shorter, i)) {
                    return true;
                }
            }
        }
    }
    return explains_at(h, SB_SWEEP_LENGTH, element, n, position);
}

/* Looks for one neighbour that is enough, among the bland ones that length_explains() left. */
static bool one_neighbour_explains(harness *h, const trial *call, size_t position)
{
    inputs element = inputs_at(h, call, position);
    size_t first = position > NEIGHBOUR_REACH ? position - NEIGHBOUR_REACH : 0;
    for (size_t i = first; i < call->n && i <= position + NEIGHBOUR_REACH; i++) {
        put(h, i, inputs_at(h, call, i));
        if (explains_at(h, SB_SWEEP_NEIGHBOURS, element, call->n, position)) {
            h->outcome->has_neighbour = true;
            h->outcome->neighbour = i;
            return true;
        }
        put(h, i, bland(h, element));
    }
    return false;
}

/* One call of the failed trial: n elements, after `done` in earlier chunks. */
static bool explain_call(harness *h, const trial *failed, size_t done, size_t n, size_t position)
{
    trial call = sbi_sweep_trial(failed->check, failed->pool, failed->start + done, n);
    if (length_explains(h, inputs_at(h, &call, position), n, position) ||
        (h->outcome->report.verdict == SB_SWEEP_DIFFERENT &&
         one_neighbour_explains(h, &call, position))) {
        return true;
    }
    for (size_t i = 0; i < n; i++) {
        put(h, i, inputs_at(h, &call, i));
    }
    trial plain = sbi_sweep_trial(SB_SWEEP_NEIGHBOURS, &h->simpler, 0, n);
    trial moved = sbi_sweep_trial(SB_SWEEP_OFFSET, &h->simpler, 0, n);
    trial in_place = sbi_sweep_trial(SB_SWEEP_IN_PLACE, &h->simpler, 0, n);
    in_place.output = failed->output;
    for (int array = A; array < ARRAYS; array++) {
        moved.offset[array] =
            (failed->placement == AT_PAGE_END ? 0 - n : done) % (LINE_BYTES / h->size[array]);
    }
    return explains(h, &plain, position) ||
           (failed->check == SB_SWEEP_STRIDE && explains(h, &in_place, position)) ||
           explains(h, &moved, position);
}

static bool repeats(harness *h, const trial *failed)
{
    const sb_sweep_report *r = &h->outcome->report;
    for (int i = 0; i < REPEATS; i++) {
        sbi_sweep_execute(h, failed);
        if (!agree(h, r->got, element_load(h->size[Y], h->got, r->position))) {
            return false;
        }
    }
    return true;
}

void sbi_sweep_find_cause(harness *h)
{
    outcome *o = h->outcome;
    const trial failed = o->trial;
    bool different = o->report.verdict == SB_SWEEP_DIFFERENT;
    o->report.check = o->report.found_by = failed.check;
    if (different && !repeats(h, &failed)) {
        o->report.check = SB_SWEEP_ALONE;
        o->unrepeatable = true;
    }
    if (o->report.check == SB_SWEEP_ALONE) {
        return;
    }
    /* Only a difference tells which of the chunks went wrong. */
    rng cuts = {failed.chunk_seed};
    for (size_t done = 0, n; done < failed.n; done += n) {
        n = next_chunk(&failed, &cuts, done);
        size_t position = different ? o->report.position - done : 0;
        if (position < n && explain_call(h, &failed, done, n, position)) {
            return;
        }
    }
}
