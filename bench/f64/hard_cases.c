/* bench-f64: arrays made only of inputs that need the last stage, beside MPFR on the same inputs.
 * The inputs are found by search, or read from the file of cases that --cases=FILE names. */
#include "bench.h"
#include "subjects.h"

#include <float.h>
#include <math.h>
#include <mpfr.h>
#include <samebits.h>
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

static const struct {
    const char *kernel;
    mpfr_function *peer;
} PEERS[] = {
    {"rsqrt_f64", mpfr_rec_sqrt}, {"exp_f64", mpfr_exp},     {"expm1_f64", mpfr_expm1},
    {"log_f64", mpfr_log},        {"log1p_f64", mpfr_log1p}, {"sigmoid_f64", sigmoid_by_mpfr},
    {"tanh_f64", mpfr_tanh},
};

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

static void search_cases(job *j, const subject *s)
{
    rng r = {1};
    for (j->n = 0; j->n < FOUND;) {
        j->x[j->n] = (double)(rng_next(&r) >> 1) * 0x1p-61;
        j->n += subject_is_undecided(s, j->x[j->n]);
    }
}

static void read_cases(job *j, const subject *s, const char *path)
{
    FILE *file = fopen(path, "r");
    if (file == NULL) {
        perror(path);
        exit(2);
    }
    uint64_t input;
    uint64_t result;
    const subject *row;
    for (j->n = 0; j->n < CAPACITY && (row = subject_read_case(file, &input, &result)) != NULL;)
        if (row == s)
            memcpy(&j->x[j->n++], &input, sizeof input);
    (void)fclose(file);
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
    for (size_t i = 0; i < sizeof PEERS / sizeof *PEERS; i++) {
        j.kernel = sb_find_kernel(PEERS[i].kernel);
        j.peer = PEERS[i].peer;
        if (!bench_wanted(argc, argv, j.kernel->function))
            continue;
        if (path != NULL)
            read_cases(&j, subject_find(j.kernel->function), path);
        else
            search_cases(&j, subject_find(j.kernel->function));
        if (j.n > 0)
            add_row(table, &j);
    }
    bench_table_close(table);
    return 0;
}
