/* bench-f64: arrays made only of inputs that need the last stage, beside MPFR on the same inputs.
 * The inputs are found by search, or read from the file of cases that --cases=FILE names. */
#include "bench.h"
#include "records.h"
#include "stages.h"
#include "tools/common/rng.h"

#include <float.h>
#include <math.h>
#include <mpfr.h>
#include <samebits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FOUND = 128, CAPACITY = 4096 };

typedef int mpfr_function(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t direction);

typedef struct job {
    const sb_kernel *kernel;
    mpfr_function *peer;
    size_t n;
    double x[CAPACITY];
    double y[CAPACITY];
} job;

/* MPFR has no sigmoid. This single pass at 128 bits is less than correct rounding would take. */
static int sigmoid_by_mpfr(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t direction)
{
    MPFR_DECL_INIT(t, 128);
    mpfr_neg(t, x, direction);
    mpfr_exp(t, t, direction);
    mpfr_add_ui(t, t, 1, direction);
    return mpfr_ui_div(y, 1, t, direction);
}

static mpfr_function *peer_of(const char *function)
{
    static const struct {
        const char *function;
        mpfr_function *peer;
    } peers[] = {
        {"rsqrt", mpfr_rec_sqrt}, {"exp", mpfr_exp},     {"expm1", mpfr_expm1},
        {"log", mpfr_log},        {"log1p", mpfr_log1p}, {"sigmoid", sigmoid_by_mpfr},
        {"tanh", mpfr_tanh},
    };
    for (size_t i = 0; i < sizeof peers / sizeof *peers; i++)
        if (strcmp(peers[i].function, function) == 0)
            return peers[i].peer;
    (void)fprintf(stderr, "bench-f64: %s is left out, for want of a peer\n", function);
    return NULL;
}

static void run_library(void *context)
{
    job *j = context;
    (void)sb_apply(j->kernel, j->n, j->x, 1, j->y, 1);
}

static void run_mpfr(void *context)
{
    job *j = context;
    MPFR_DECL_INIT(x, DBL_MANT_DIG);
    MPFR_DECL_INIT(y, DBL_MANT_DIG);
    for (size_t i = 0; i < j->n; i++) {
        mpfr_set_d(x, j->x[i], MPFR_RNDN);
        j->peer(y, x, MPFR_RNDN);
        j->y[i] = mpfr_get_d(y, MPFR_RNDN);
    }
}

static void search_cases(job *j, const stages *s)
{
    rng r = {1};
    for (j->n = 0; j->n < FOUND;) {
        j->x[j->n] = (double)(rng_next(&r) >> 1) * 0x1p-61;
        j->n += is_left_open(s, &j->x[j->n]);
    }
}

static void read_cases(job *j, const char *path)
{
    size_t count;
    given_case *cases = records_read_cases(path, &count);
    if (cases == NULL)
        exit(2);
    j->n = 0;
    for (size_t i = 0; i < count && j->n < CAPACITY; i++)
        if (is_case_of(&cases[i], j->kernel))
            memcpy(&j->x[j->n++], &cases[i].in.a, sizeof *j->x);
    free(cases);
}

static void add_row(bench_table *table, job *j)
{
    bench_case cases[] = {{.run = run_library, .context = j}, {.run = run_mpfr, .context = j}};
    bench_time(2, cases, 0.2);
    bench_cell(table, "%s", j->kernel->name);
    bench_cell(table, "%zu", j->n);
    bench_cell(table, "%.0f", cases[0].ns / (double)j->n);
    bench_cell(table, "%.0f", cases[1].ns / (double)j->n);
    bench_at_most(table, cases[0].ns / cases[1].ns, 2);
}

int main(int argc, char **argv)
{
    static const char option[] = "--cases=";
    const char *path = NULL;
    for (int i = 1; i < argc; i++)
        if (strncmp(argv[i], option, strlen(option)) == 0)
            path = argv[i] + strlen(option);

    static job j;
    bench_table *table = bench_table_open("kernel|cases|samebits|MPFR|" BENCH_VERDICT_COLUMNS,
                                          "Hard f64 cases on %s, ns per element", sb_target());
    for (size_t i = 0; stages_at(i) != NULL; i++) {
        j.kernel = sb_find_kernel(stages_at(i)->kernel);
        j.peer = bench_wanted(argc, argv, j.kernel->function) ? peer_of(j.kernel->function) : NULL;
        if (j.peer == NULL)
            continue;
        if (path != NULL)
            read_cases(&j, path);
        else
            search_cases(&j, stages_at(i));
        if (j.n > 0)
            add_row(table, &j);
    }
    bench_table_close(table);
    return 0;
}
