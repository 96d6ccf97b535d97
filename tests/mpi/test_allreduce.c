/* sb_mpi_allreduce gives the bits of sb_reduce on the whole, however that is split. Run by mpirun.
 */
#include <math.h>
#include <samebits.h>
#include <samebits/mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { MARKER = 0xa5 };

static int rank, ranks, failures;

static void expect(bool holds, const char *what)
{
    if (!holds) {
        failures++;
        printf("rank %d of %d: %s (last error: %s)\n", rank, ranks, what, sb_mpi_last_error());
    }
}

static uint64_t next(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state >> 11;
}

/* Of mixed sizes and signs, so that the order of a rounded sum matters. */
static char *random_array(sb_type type, size_t n, uint64_t *state)
{
    char *x = malloc((n + 1) * sb_type_size(type));
    for (size_t i = 0; i < n; i++) {
        double value = ldexp((double)next(state) - 0x1p52, -50 - (int)(next(state) % 16));
        if (type == SB_F64)
            ((double *)x)[i] = value;
        else if (type == SB_F32)
            ((float *)x)[i] = (float)value;
        else
            (type == SB_F16 ? sb_f64_to_f16 : sb_f64_to_bf16)(1, &value, (uint16_t *)x + i);
    }
    return x;
}

/* Where a rank's terms begin: even shares, all on the last rank, or growing shares. */
static size_t edge(size_t n, int at, size_t split)
{
    size_t r = (size_t)at, all = (size_t)ranks;
    return split == 0 ? n * r / all : split == 1 ? n * (r / all) : n * r * r / (all * all);
}

static void compare(sb_reduction operation, const size_t shape[3], uint64_t *state)
{
    size_t outer = shape[0], n = shape[1], inner = shape[2], split = next(state) % 3;
    sb_reduce_args args = sb_reduce_args_for(operation, (sb_type)(next(state) % 4));
    args.result_type = (sb_type)(next(state) % 4);
    args.outer = outer, args.n = n, args.inner = inner, args.correction = 1;
    char *x = random_array(args.type, outer * n * inner, state);
    char *y = random_array(args.type, outer * n * inner, state);
    /* x by rows, y by columns, and on odd ranks a result that runs backwards with gaps. */
    ptrdiff_t step = rank % 2 ? -2 : 1, width = (ptrdiff_t)inner, length = (ptrdiff_t)n;
    memcpy(args.x_strides, (ptrdiff_t[]){length * width, width, 1}, sizeof args.x_strides);
    memcpy(args.y_strides, (ptrdiff_t[]){length * width, 1, length}, sizeof args.y_strides);
    memcpy(args.result_strides, (ptrdiff_t[]){width * step, 0, step}, sizeof args.result_strides);
    size_t bytes = (2 * outer * inner + 1) * sizeof(double), start = step < 0 ? bytes - 8 : 0;
    char *expected = memset(malloc(bytes), MARKER, bytes);
    char *got = memset(malloc(bytes), MARKER, bytes);
    args.x = x, args.y = y, args.result = expected + start;
    expect(sb_reduce(&args) == SB_OK, sb_last_error());

    size_t first = edge(n, rank, split), size = sb_type_size(args.type);
    args.n = edge(n, rank + 1, split) - first;
    args.x = args.n > 0 ? x + first * inner * size : NULL;
    args.y = args.n > 0 ? y + first * size : NULL;
    args.result = got + start;
    char what[100];
    (void)snprintf(what, sizeof what, "operation %d on %s, %zu x %zu x %zu, split %zu", operation,
                   sb_type_name(args.type), outer, n, inner, split);
    expect(sb_mpi_allreduce(&args, MPI_COMM_WORLD) == SB_OK && !memcmp(got, expected, bytes), what);
    free(x), free(y), free(expected), free(got);
}

static void any_split_gives_the_bits_of_one_process(void)
{
    const size_t shapes[][3] = {{1, 0, 1}, {1, 3, 1},   {1, 5000, 1},  {1, 0, 5},    {0, 4, 5},
                                {3, 9, 7}, {1, 137, 2}, {2, 600, 131}, {5, 100, 701}};
    uint64_t state = (uint64_t)ranks;
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
        for (int operation = SB_SUM; operation <= SB_STD; operation++)
            compare((sb_reduction)operation, shapes[i], &state);
}

static sb_reduce_args elementwise(size_t count, const double *x, double *result)
{
    sb_reduce_args args = sb_reduce_args_for(SB_SUM, SB_F64);
    args.n = 1, args.inner = count, args.x = x, args.result = result;
    args.x_strides[2] = args.result_strides[2] = 1;
    return args;
}

/* The first and the last rank hold terms that cancel, and would swallow the others'. */
static void arrays_add_exactly_in_place(void)
{
    enum { COUNT = 600001 };
    static double x[COUNT];
    double huge = 1e300 * ((rank == 0) - (rank == ranks - 1));
    for (int i = 0; i < COUNT; i++)
        x[i] = huge != 0 ? huge : i;
    sb_reduce_args args = elementwise(COUNT, x, x);
    bool right = sb_mpi_allreduce(&args, MPI_COMM_WORLD) == SB_OK;
    for (int i = 0; i < COUNT; i++)
        right = right && x[i] == i * abs(ranks - 2);
    expect(right, __func__);
}

static void infinities_and_other_communicators(void)
{
    MPI_Comm half;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &half);
    double x = rank == 0 ? INFINITY : rank == 2 ? -INFINITY : rank, sum = 0;
    sb_reduce_args args = elementwise(1, &x, &sum);
    expect(sb_mpi_allreduce(&args, half) == SB_OK, __func__);
    if (rank % 2 == 0)
        expect(ranks > 2 ? isnan(sum) : sum == INFINITY, __func__);
    else
        expect(sum == (ranks > 3 ? 4 : 1), __func__);
    MPI_Comm_free(&half);
}

static void expect_refusal(sb_status status, const char *cause)
{
    expect(status == SB_ERROR_ARGUMENT && strstr(sb_mpi_last_error(), cause) != NULL, cause);
}

static void misuse_on_the_last_rank_fails_on_all(void)
{
    const char *causes[] = {"x is null",        "overlaps x",         "struct_size",
                            "not a sum, a dot", "not an sb_type",     "correction is not finite",
                            "differ in inner",  "differ in operation"};
    double x[3] = {1, 2, 3}, result[2] = {7, 7};
    sb_reduce_args good = elementwise(2, x, result);
    sb_reduce_args bad[] = {good, good, good, good, good, good, good, good};
    bad[0].x = NULL;
    bad[1].result = x + 1;
    bad[2].struct_size = 0;
    bad[3].operation = SB_CUMSUM;
    bad[4].type = (sb_type)9;
    bad[5].operation = SB_STD, bad[5].correction = NAN;
    bad[6].inner = 1;
    bad[7].operation = SB_MEAN;
    for (int i = 0; i < (ranks > 1 ? 8 : 6); i++)
        expect_refusal(sb_mpi_allreduce(rank == ranks - 1 ? &bad[i] : &good, MPI_COMM_WORLD),
                       causes[i]);
    expect_refusal(sb_mpi_allreduce(rank ? &good : NULL, MPI_COMM_WORLD), "is null, on rank 0");
    expect_refusal(sb_mpi_allreduce(&good, MPI_COMM_NULL), "MPI_COMM_NULL");
    expect(result[0] == 7 && result[1] == 7 && x[1] == 2, "a refused call wrote");
}

/* MPI's profiling interface lets this stand in for its own. */
static bool transport_fails;

int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm)
{
    return transport_fails ? MPI_ERR_COMM
                           : PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
}

static void a_failure_of_mpi_is_passed_on(void)
{
    double x = 1;
    sb_reduce_args args = elementwise(1, &x, &x);
    transport_fails = true;
    sb_status status = sb_mpi_allreduce(&args, MPI_COMM_WORLD);
    transport_fails = false;
    expect(status == SB_ERROR_MPI && strstr(sb_mpi_last_error(), "communicator"), __func__);
}

int main(int argc, char **argv)
{
    expect_refusal(sb_mpi_allreduce(NULL, MPI_COMM_WORLD), "not initialised");
    int level = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    expect(argc == 2 && ranks == strtol(argv[1], NULL, 10), "mpirun belongs to another MPI");
    expect(sb_set_target(sb_target_at((size_t)rank % sb_target_count())) == SB_OK &&
               sb_set_threads(1 + (size_t)rank % 3) == SB_OK,
           sb_last_error());
    any_split_gives_the_bits_of_one_process();
    arrays_add_exactly_in_place();
    infinities_and_other_communicators();
    misuse_on_the_last_rank_fails_on_all();
    a_failure_of_mpi_is_passed_on();
    MPI_Finalize();
    return failures > 0;
}
