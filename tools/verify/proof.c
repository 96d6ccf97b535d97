#include "proof.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    MAX_THREADS = 256,
    ENOUGH_FAULTS = 1000,
    HARDEST_IN_A_BINADE = 2, /* or a family of near-ties would crowd out all else */
    LEAST_HARDNESS = 10,
    PROGRESS_STEPS = 100
};

/* The chunks of the plan, on the target in use. */
typedef struct pass {
    const plan *plan;
    const proof_options *options;
    tally *tally;
    uint64_t *digests; /* of each chunk */
    scored *hardest;   /* of each chunk; null when the pass only takes digests */
    size_t chunk_step;
    atomic_size_t next_chunk;
} pass;

static void show_progress(const pass *s, size_t chunk)
{
    size_t chunks = s->plan->chunks;
    if (s->options->progress && chunk % (chunks / PROGRESS_STEPS + 1) == 0)
        (void)fprintf(s->options->progress, "\033[K%s on %s: %zu%%\r", s->plan->kernel->name,
                      sb_target(), 100 * chunk / chunks);
}

static void run_chunk(pass *s, checker *c, size_t chunk)
{
    block b = {.n = 0};
    uint64_t digest = 0;
    uint64_t end = plan_chunk_start(s->plan, chunk + 1);
    c->hardest = (scored){0};
    for (uint64_t first = plan_chunk_start(s->plan, chunk);
         first < end && s->tally->faults < ENOUGH_FAULTS; first += BLOCK) {
        block_run(&b, s->plan, first, end);
        digest += block_digest(&b, s->plan);
        if (s->hardest)
            check_block(c, &b);
    }
    s->digests[chunk] = digest;
    if (s->hardest)
        s->hardest[chunk] = c->hardest;
}

static void *work(void *argument)
{
    pass *s = argument;
    checker c = {.plan = s->plan, .tally = s->tally, .screen = screen_new(s->plan)};
    while (c.screen) {
        size_t chunk = atomic_fetch_add(&s->next_chunk, s->chunk_step);
        if (chunk >= s->plan->chunks)
            break;
        show_progress(s, chunk);
        run_chunk(s, &c, chunk);
    }
    screen_free(c.screen);
    mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);
    return NULL;
}

/* Threads that fail to start leave their share to the others. */
static bool run_pass(pass *s, const char *target)
{
    if (sb_set_target(target) != SB_OK)
        return false;
    pthread_t threads[MAX_THREADS];
    int started = 0;
    s->next_chunk = 0;
    while (started + 1 < s->options->threads && started < MAX_THREADS &&
           pthread_create(&threads[started], NULL, work, s) == 0)
        started++;
    work(s);
    while (started > 0)
        pthread_join(threads[--started], NULL);
    if (s->options->progress)
        (void)fputs("\033[K", s->options->progress);
    return s->next_chunk >= s->plan->chunks;
}

/* Names the inputs of a chunk whose digest in another pass is not that of the first. */
static void report_differences(const pass *first, const pass *other, size_t chunk,
                               const char *target, const char *fault)
{
    const plan *p = first->plan;
    block expected;
    block got;
    uint64_t faults_before = first->tally->faults;
    uint64_t end = plan_chunk_start(p, chunk + 1);
    for (uint64_t start = plan_chunk_start(p, chunk); start < end; start += BLOCK) {
        sb_set_target(first->options->targets[0]);
        block_run(&expected, p, start, end);
        sb_set_target(target);
        block_run(&got, other->plan, start, end);
        for (size_t i = 0; i < got.n; i++) {
            verdict found = {fault, block_result(&expected, p, i), 0};
            if (block_result(&got, p, i) != found.nearest)
                report_fault(first->tally, p->kernel, block_operands(&got, p, i),
                             block_result(&got, p, i), found);
        }
    }
    if (first->tally->faults == faults_before)
        report_fault(first->tally, p->kernel, block_operands(&got, p, 0), block_result(&got, p, 0),
                     (verdict){"results near here changed between two runs", 0, 0});
}

/* Runs the first pass's inputs again, on this target and by this plan. */
static bool compare_pass(const pass *first, const char *target, const plan *p, size_t chunk_step,
                         const char *fault)
{
    if (first->tally->faults != 0)
        return true;
    pass other = {p, first->options, first->tally, first->digests + p->chunks, NULL, chunk_step, 0};
    if (!run_pass(&other, target))
        return false;
    for (size_t chunk = 0; chunk < p->chunks && other.tally->faults < ENOUGH_FAULTS;
         chunk += chunk_step)
        if (other.digests[chunk] != first->digests[chunk])
            report_differences(first, &other, chunk, target, fault);
    return true;
}

static bool compare_beside(const pass *first, const char *target, const neighbour *beside)
{
    plan p = *first->plan;
    p.neighbour_period = neighbour_period_on(target);
    p.neighbour = beside->bits;
    char fault[64];
    (void)snprintf(fault, sizeof fault, "differs beside the %s neighbour", beside->name);
    return compare_pass(first, target, &p, beside->chunk_step, fault);
}

/* The paths of a SIMD target that its plain pass does not take. */
static bool compare_other_paths(const pass *first, const char *target, const proof_result *result)
{
    plan usual = plan_without_draft(first->plan);
    bool ran = !result->ran_without_draft ||
               compare_pass(first, target, &usual, 1, "differs without the draft");
    for (int i = 0; ran && i < result->neighbour_count; i++)
        ran = compare_beside(first, target, &result->neighbours[i]);
    return ran;
}

static bool has_vectors(const proof_options *options)
{
    for (size_t t = 0; t < options->target_count; t++)
        if (neighbour_period_on(options->targets[t]) != 0)
            return true;
    return false;
}

static int by_falling_score(const void *left, const void *right)
{
    const scored *a = left;
    const scored *b = right;
    if (a->score != b->score)
        return a->score < b->score ? 1 : -1;
    return (a->in.a > b->in.a) - (a->in.a < b->in.a);
}

static void pick_hardest(const plan *p, scored *candidates, proof_result *result)
{
    qsort(candidates, p->chunks, sizeof *candidates, by_falling_score);
    result->top_score = candidates[0].score;
    bool fast = p->kernel->result_class == SB_FAST;
    int wanted = fast ? 1 : RECORDS_MAX_HARDEST;
    uint64_t binade = element_format_of(p->kernel->input_type).infinity;
    for (size_t i = 0; i < p->chunks && result->hardest_count < wanted; i++) {
        if (candidates[i].score <= (fast ? 0 : LEAST_HARDNESS))
            break;
        int alike = 0;
        for (int j = 0; j < result->hardest_count; j++)
            alike += ((result->hardest[j].a ^ candidates[i].in.a) & binade) == 0;
        if (alike < HARDEST_IN_A_BINADE)
            result->hardest[result->hardest_count++] = candidates[i].in;
    }
}

const char *prove(const plan *p, const proof_options *options, proof_result *result)
{
    *result = (proof_result){0};
    if (plan_lacks(p))
        return plan_lacks(p);
    result->ran_without_draft = plan_has_draft(p) && has_vectors(options);
    if (!options->digest_only && has_vectors(options))
        result->neighbour_count = neighbours_find(p, result->neighbours);
    if (result->neighbour_count < 0)
        return "no neighbour was found that forces its rare path";

    tally counts = {.log = options->log};
    uint64_t *digests = calloc(2 * p->chunks, sizeof *digests);
    scored *hardest = calloc(p->chunks, sizeof *hardest);
    pass first = {p, options, &counts, digests, options->digest_only ? NULL : hardest, 1, 0};
    bool ran = digests && hardest && run_pass(&first, options->targets[0]);

    for (size_t t = 0; ran && t < options->target_count; t++) {
        const char *target = options->targets[t];
        ran = t == 0 || compare_pass(&first, target, p, 1, "differs from the first target");
        if (ran && neighbour_period_on(target) != 0)
            ran = compare_other_paths(&first, target, result);
    }
    if (ran) {
        for (size_t chunk = 0; chunk < p->chunks; chunk++)
            result->digest += digests[chunk];
        result->faults = counts.faults;
        result->consulted = counts.consulted;
        pick_hardest(p, hardest, result);
    }
    free(digests);
    free(hardest);
    return ran ? NULL : "out of memory";
}
