/* bench-f64: arrays made only of inputs that need the last stage, beside the verifier's MPFR
 * oracle. The inputs are found by search, or read from the file of cases that --cases=FILE names.
 */
#include "bench.h"
#include "oracle.h"
#include "records.h"
#include "stages.h"
#include "tools/common/call.h"
#include "tools/common/rng.h"

#include <samebits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FOUND = 128, CAPACITY = 4096, TRIES = 20000000 };

typedef struct job {
    const sb_kernel *kernel;
    const oracle_function *peer;
    size_t n;
    double x[2][CAPACITY];
    double y[CAPACITY];
} job;

static void run_library(void *context)
{
    job *j = context;
    call_contiguous(j->kernel, j->n, j->x[0], j->x[1], j->y);
}

static void run_mpfr(void *context)
{
    job *j = context;
    for (size_t i = 0; i < j->n; i++) {
        uint64_t a = element_load(sizeof(double), j->x[0], i);
        uint64_t b = element_load(sizeof(double), j->x[1], i);
        element_store(sizeof(double), j->y, i, oracle_result(j->peer, SB_F64, SB_F64, a, b));
    }
}

static void add_case(job *j, operands in)
{
    element_store(sizeof(double), j->x[0], j->n, in.a);
    element_store(sizeof(double), j->x[1], j->n++, in.b);
}

/* Between 0 and 4. Some functions leave too few open there, and get no row. */
static void search_cases(job *j, const stages *s)
{
    rng r = {1};
    for (size_t tried = 0; j->n < FOUND && tried < TRIES; tried++) {
        double x[2];
        for (size_t i = 0; i < 2; i++)
            x[i] = (double)(rng_next(&r) >> 1) * 0x1p-61;
        if (is_left_open(s, x))
            add_case(j, (operands){element_load(sizeof *x, x, 0), element_load(sizeof *x, x, 1)});
    }
}

static void read_cases(job *j, const char *path)
{
    size_t count;
    given_case *cases = records_read_cases(path, &count);
    if (cases == NULL)
        exit(2);
    for (size_t i = 0; i < count && j->n < CAPACITY; i++)
        if (is_case_of(&cases[i], j->kernel))
            add_case(j, cases[i].in);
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
        if (!bench_wanted(argc, argv, j.kernel->function))
            continue;
        j.peer = oracle_find(j.kernel->function);
        j.n = 0;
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
