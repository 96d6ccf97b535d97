/* The drop-in for libm beside glibc's, and what `samebits run` adds to a program's start. */
#include "bench.h"
#include "bench/elementwise/workload.h"
#include "libm.h"

#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>

enum { COUNT = 4096 };
static const double SECONDS = 0.1;
static const char COMMON[] = "exp log sin cos tan tanh erf acos pow atan2";

extern char **environ;

typedef struct {
    const libm_abi *abi;
    void *function;
    int arity;
    arrays data;
} contender;

static void run_contender(void *context)
{
    const contender *c = context;
    c->abi->loop(c->function, c->arity, COUNT, c->data.x, c->data.x2, c->data.y);
}

static void *load(const char *name)
{
    void *library = dlopen(name, RTLD_NOW);
    if (library == NULL) {
        fprintf(stderr, "%s\n", dlerror());
        exit(EXIT_FAILURE);
    }
    return library;
}

/* Our time over that of glibc's scalar function, which is NaN if it has none. */
static double add_row(bench_table *table, const libm_function *f, const libm_abi *abi, double limit)
{
    const libm_abi *scalar = &LIBM_ABIS[abi->type == SB_F32];
    arrays data = make_arrays(libm_kernel(f, abi->type), COUNT);
    contender all[] = {{abi, dlsym(load(DROPIN), libm_symbol(f, abi)), f->arity, data},
                       {scalar, dlsym(load("libm.so.6"), libm_symbol(f, scalar)), f->arity, data}};
    bench_case cases[] = {{.run = run_contender, .context = &all[0]},
                          {.run = all[1].function ? run_contender : NULL, .context = &all[1]}};
    bench_time(2, cases, SECONDS);
    free_arrays(data);
    if (all[1].function != NULL) {
        bench_cell(table, "%s", libm_symbol(f, abi));
        bench_cell(table, "%.2f", cases[0].ns / COUNT);
        bench_cell(table, "%.2f", cases[1].ns / COUNT);
        bench_at_most(table, cases[0].ns / cases[1].ns, limit);
    }
    return cases[0].ns / cases[1].ns;
}

static void report_abi(const libm_abi *abi, int argc, char **argv)
{
    bool scalar = abi->lanes == 1;
    bench_table *table = bench_table_open(
        "function|our ns|glibc's scalar ns|" BENCH_VERDICT_COLUMNS,
        "%s, %d a call: ns per element, on %s", sb_type_name(abi->type), abi->lanes, sb_target());
    double ratios[LIBM_FUNCTION_COUNT];
    size_t count = 0;
    for (const libm_function *f = LIBM_FUNCTIONS; f < LIBM_FUNCTIONS + LIBM_FUNCTION_COUNT; f++) {
        if (!bench_wanted(argc, argv, f->name) || !(scalar || f->in_libmvec))
            continue;
        ratios[count] = add_row(table, f, abi, !scalar ? 1 : in_list(COMMON, f->name) ? 2.5 : 0);
        count += !isnan(ratios[count]);
    }
    if (count > 1) {
        bench_cell(table, "geometric mean of %zu", count);
        bench_cell(table, "-");
        bench_cell(table, "-");
        bench_at_most(table, bench_geometric_mean(count, ratios), scalar ? 1.5 : 1);
    }
    bench_table_close(table);
}

static void run_to_end(void *context)
{
    char **command = context;
    pid_t child;
    int status = 0;
    if (posix_spawn(&child, command[0], NULL, NULL, command, environ) != 0 ||
        waitpid(child, &status, 0) != child || status != 0) {
        fprintf(stderr, "%s failed\n", command[0]);
        exit(EXIT_FAILURE);
    }
}

static void report_start(void)
{
    char *command[] = {COMMAND, "run", "--", "/bin/true", NULL};
    bench_case cases[] = {{.run = run_to_end, .context = command},
                          {.run = run_to_end, .context = command + 3}};
    bench_time(2, cases, 1);
    bench_table *table = bench_table_open("under samebits run|alone|added|target|met",
                                          "/bin/true from start to end, in ms");
    bench_cell(table, "%.2f", cases[0].ns / 1e6);
    bench_cell(table, "%.2f", cases[1].ns / 1e6);
    bench_at_most(table, (cases[0].ns - cases[1].ns) / 1e6, 10);
    bench_table_close(table);
}

/* The arguments, if any, name functions as C does in double, or `start`. */
int main(int argc, char **argv)
{
    for (const libm_abi *abi = LIBM_ABIS; abi < LIBM_ABIS + LIBM_ABI_COUNT; abi++)
        if (libm_abi_runs(abi))
            report_abi(abi, argc, argv);
    if (bench_wanted(argc, argv, "start"))
        report_start();
    return EXIT_SUCCESS;
}
