/* Exact sums of 10^6 doubles a rank, beside plain ones. Rank 0 runs the timer, and tells the others
 * which contestant is next. */
#include <samebits.h>
#include <samebits/mpi.h>
#include <stdio.h>

#include "bench.h"

enum { COUNT = 1000000, CHAINS = 16, LIMIT = 3 };
enum { EXACT_VALUE, PLAIN_VALUE, VECTOR_VALUE, EXACT_ARRAY, PLAIN_ARRAY, CASES };

static double *x, *y;

static void exact(size_t n, size_t inner)
{
    sb_reduce_args args = sb_reduce_args_for(SB_SUM, SB_F64);
    args.n = n, args.inner = inner, args.x = x, args.result = y;
    args.x_strides[2] = args.result_strides[2] = 1;
    if (sb_mpi_allreduce(&args, MPI_COMM_WORLD) != SB_OK) {
        (void)fprintf(stderr, "%s\n", sb_mpi_last_error());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static inline void plain(size_t chains)
{
    double sums[CHAINS] = {0}, sum = 0;
    for (size_t i = 0; i < COUNT; i += chains)
        for (size_t j = 0; j < chains; j++)
            sums[j] += x[i + j];
    for (size_t j = 0; j < chains; j++)
        sum += sums[j];
    MPI_Allreduce(&sum, y, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

/* Rank 0 names the case. Returns whether it was one. */
static bool run(int which)
{
    MPI_Bcast(&which, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (which == EXACT_VALUE)
        exact(COUNT, 1);
    else if (which == PLAIN_VALUE)
        plain(1);
    else if (which == VECTOR_VALUE)
        plain(CHAINS);
    else if (which == EXACT_ARRAY)
        exact(1, COUNT);
    else if (which == PLAIN_ARRAY)
        MPI_Allreduce(x, y, COUNT, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return which < CASES;
}

static void lead(void *which)
{
    (void)run(*(int *)which);
}

static void add_row(bench_table *table, const char *name, double ours, double peer, double limit)
{
    bench_cell(table, "%s", name);
    bench_cell(table, "%.2f", ours / 1e6);
    bench_cell(table, "%.2f", peer / 1e6);
    bench_at_most(table, ours / peer, limit);
}

static void race_and_report(const char *mpi, int ranks)
{
    int numbers[CASES];
    bench_case cases[CASES];
    for (int i = 0; i < CASES; i++) {
        numbers[i] = i;
        cases[i] = (bench_case){.run = lead, .context = &numbers[i]};
    }
    bench_time(CASES, cases, 3);
    (void)run(CASES);
    bench_table *table = bench_table_open("result|exact|plain|" BENCH_VERDICT_COLUMNS,
                                          "10^6 doubles on each of %d ranks of %s, ms on %s", ranks,
                                          mpi, sb_target());
    add_row(table, "one value", cases[EXACT_VALUE].ns, cases[PLAIN_VALUE].ns, LIMIT);
    add_row(table, "one value, beside 16 chains", cases[EXACT_VALUE].ns, cases[VECTOR_VALUE].ns, 0);
    add_row(table, "an array", cases[EXACT_ARRAY].ns, cases[PLAIN_ARRAY].ns, LIMIT);
    bench_table_close(table);
}

int main(int argc, char **argv)
{
    int rank = 0, ranks = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    x = bench_alloc(COUNT * sizeof *x, 0);
    y = bench_alloc(COUNT * sizeof *y, 1);
    if (sb_random_normal(SB_F64, COUNT, sb_stream_from_seed((uint64_t)rank, "x"), 0, 0, 1, x))
        MPI_Abort(MPI_COMM_WORLD, 1);
    if (rank == 0)
        race_and_report(argc > 1 ? argv[1] : "MPI", ranks);
    else
        while (run(CASES))
            continue;
    bench_free(x);
    bench_free(y);
    MPI_Finalize();
    return 0;
}
