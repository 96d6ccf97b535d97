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

/* Every input of the plan, on the target in use. */
typedef struct pass {
    const plan *plan;
    const proof_options *options;
    tally *tally;
    uint64_t *digests; /* of each chunk */
    scored *hardest;   /* of each chunk; null when the pass only takes digests */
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
        size_t chunk = atomic_fetch_add(&s->next_chunk, 1);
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

/* Names the inputs of a chunk whose digest on `target` is not that of the first target. */
static void report_differences(const pass *s, size_t chunk, const char *target)
{
    const plan *p = s->plan;
    block expected;
    block got;
    uint64_t faults_before = s->tally->faults;
    uint64_t end = plan_chunk_start(p, chunk + 1);
    for (uint64_t first = plan_chunk_start(p, chunk); first < end; first += BLOCK) {
        sb_set_target(s->options->targets[0]);
        block_run(&expected, p, first, end);
        sb_set_target(target);
        block_run(&got, p, first, end);
        for (size_t i = 0; i < got.n; i++) {
            verdict found = {"differs from the first target", block_result(&expected, p, i), 0};
            if (block_result(&got, p, i) != found.nearest)
                report_fault(s->tally, p->kernel, block_operands(&got, p, i),
                             block_result(&got, p, i), found);
        }
    }
    if (s->tally->faults == faults_before)
        report_fault(s->tally, p->kernel, block_operands(&got, p, 0), block_result(&got, p, 0),
                     (verdict){"results near here changed between two runs", 0, 0});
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

bool prove(const plan *p, const proof_options *options, proof_result *result)
{
    *result = (proof_result){0};
    tally counts = {.log = options->log};
    uint64_t *digests = calloc(2 * p->chunks, sizeof *digests);
    scored *hardest = calloc(p->chunks, sizeof *hardest);
    pass first = {p, options, &counts, digests, options->digest_only ? NULL : hardest, 0};
    bool ran = digests && hardest && run_pass(&first, options->targets[0]);

    for (size_t t = 1; ran && t < options->target_count && counts.faults == 0; t++) {
        pass other = {p, options, &counts, digests + p->chunks, NULL, 0};
        ran = run_pass(&other, options->targets[t]);
        for (size_t chunk = 0; ran && chunk < p->chunks && counts.faults < ENOUGH_FAULTS; chunk++)
            if (other.digests[chunk] != digests[chunk])
                report_differences(&other, chunk, options->targets[t]);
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
    return ran;
}
