/* The parts of the sweep harness: api.c checks arguments, plan.c chooses the calls, pool.c makes
 * their inputs, trial.c lays one out and judges it, cause.c finds what a failure depends on, and
 * report.c writes the text. */
#ifndef SAMEBITS_SWEEP_HARNESS_H
#define SAMEBITS_SWEEP_HARNESS_H

#include "common/element.h"
#include "common/rng.h"
#include "isolate.h"

/* The arrays of a call. */
enum { A, B, Y, ARRAYS };

enum { MAX_OFFSET = 32, MAX_STRIDE = 5, MAP_ROWS = 20, MAP_COLUMNS = 64 };

/* Inputs, and in column Y their results alone. Each column holds count elements and then repeats
 * itself for max_length more, so a window may start at any of them. The columns are shared, so
 * that a call can be tried again after its child has died. */
typedef struct pool {
    size_t count;
    unsigned char *column[ARRAYS];
} pool;

typedef enum placement { INSIDE, AT_PAGE_START, AT_PAGE_END } placement;

/* One window of a pool in one layout. */
typedef struct trial {
    sb_sweep_check check;
    const pool *pool;
    size_t start;
    size_t n;
    size_t offset[ARRAYS]; /* in elements, from a 64-byte boundary */
    ptrdiff_t stride[ARRAYS];
    int output; /* the array that receives the results: Y, or A or B in place */
    placement placement;
    uint64_t chunk_seed;
} trial;

/* What a child leaves for its parent, in shared memory. The report comes first, so that
 * sb_sweep_free() gets the mapping's address. */
typedef struct outcome {
    sb_sweep_report report;
    trial trial;       /* the one under way, or the one that failed */
    uint64_t alone[2]; /* its inputs, if it is SB_SWEEP_ALONE */
    bool finished;     /* unset if the child died first */
    char cause[256];   /* of any verdict but SB_SWEEP_SAME and SB_SWEEP_DIFFERENT */
    bool unrepeatable; /* the same call does not always give the same bits */
    bool has_neighbour;
    size_t neighbour; /* the position of one that is enough to change the result */
    watch watch;
    char map[2048];
    char text[3072];
} outcome;

typedef struct harness {
    sb_sweep_subject subject;
    sb_sweep_options options;
    outcome *outcome;
    size_t size[ARRAYS]; /* of one element */
    rng rng;
    pool plain;
    pool hostile;
    pool broadcast; /* a window with one input held fixed */
    pool mapped;    /* a window with the failing input moved */
    pool simpler;   /* a window in which a failure is tried again */

    /* Where the subject's arrays lie, each between two unreadable pages. */
    unsigned char *arena[ARRAYS];
    size_t arena_bytes;
    unsigned char *got; /* the latest trial's results, contiguous */
} harness;

static inline bool is_passing(const harness *h)
{
    return h->outcome->report.verdict == SB_SWEEP_SAME;
}

static inline uint64_t pool_at(const harness *h, const pool *from, int array, size_t i)
{
    return element_load(h->size[array], from->column[array], i);
}

static inline bool agree(const harness *h, uint64_t expected, uint64_t got)
{
    sb_type type = h->subject.output_type;
    return expected == got ||
           (h->options.any_nan && element_is_nan(type, expected) && element_is_nan(type, got));
}

/* The length of a trial's next call. `cuts` starts as its chunk_seed. */
static inline size_t next_chunk(const trial *t, rng *cuts, size_t done)
{
    return t->check == SB_SWEEP_CHUNKS ? 1 + (size_t)rng_below(cuts, t->n - done) : t->n;
}

/* cause.c */
void sbi_sweep_find_cause(harness *h);

/* plan.c */
void sbi_sweep_all_targets(harness *h);

/* pool.c */
bool sbi_sweep_pools_open(harness *h);
void sbi_sweep_pools_close(harness *h);
void sbi_sweep_pools_fill(harness *h);
void sbi_sweep_pool_broadcast(harness *h, trial *t, int array);

/* trial.c */
bool sbi_sweep_arenas_open(harness *h);
void sbi_sweep_arenas_close(harness *h);
trial sbi_sweep_trial(sb_sweep_check check, const pool *from, size_t start, size_t n);
void sbi_sweep_trial_run(harness *h, const trial *t);
void sbi_sweep_execute(harness *h, const trial *t); /* leaves the results in h->got, unjudged */
uint64_t sbi_sweep_alone(harness *h, uint64_t a, uint64_t b);
void sbi_sweep_draw_map(harness *h);

/* report.c. Only the first failure is kept. */
void sbi_sweep_fail(outcome *o, sb_sweep_verdict verdict, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void sbi_sweep_append(char *text, size_t capacity, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void sbi_sweep_write_report(const harness *h);

#endif
