/* The functions of samebits/mpi.h. The ranks first learn whether all have sound arguments that
 * agree, so that none is left waiting for one that gave up. */
#include <stdarg.h>

#include "mpi/plan.h"
#include "samebits/accumulator.h"
#include "src/frame/check.h"

/* Up to here, a rank's terms of a line are no larger than its saved accumulator may be. */
enum { FEW_TERMS = SB_ACCUMULATOR_MAX_SAVED / sizeof(double) };

static _Thread_local char message[256];

const char *sb_mpi_last_error(void)
{
    return message;
}

/* The frame's checks report here too, since libsamebits keeps its own message to itself. */
sb_status sbi_fail(sb_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    return status;
}

sb_status sbi_mpi_status(int code)
{
    if (code == MPI_SUCCESS)
        return SB_OK;
    char cause[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    (void)MPI_Error_string(code, cause, &length);
    return sbi_fail(SB_ERROR_MPI, SBI_MPI_NAME ": %s", cause);
}

sb_status sbi_mpi_all_allocated(const sbi_mpi_call *call, bool allocated)
{
    int own = allocated ? call->ranks : call->rank, first = 0;
    sb_status status = sbi_mpi_status(MPI_Allreduce(&own, &first, 1, MPI_INT, MPI_MIN, call->comm));
    if (status == SB_OK && first < call->ranks)
        return sbi_fail(SB_ERROR_MEMORY, SBI_MPI_NAME ": rank %d is out of memory", first);
    return status;
}

static sb_status join(sbi_mpi_call *call, MPI_Comm comm)
{
    int between_groups = 0;
    if (comm == MPI_COMM_NULL)
        return sbi_refuse(SBI_MPI_NAME, "comm is MPI_COMM_NULL");
    int code = MPI_Comm_test_inter(comm, &between_groups);
    if (between_groups)
        return sbi_refuse(SBI_MPI_NAME, "comm is an intercommunicator");
    call->comm = comm;
    code = code != MPI_SUCCESS ? code : MPI_Comm_rank(comm, &call->rank);
    return sbi_mpi_status(code != MPI_SUCCESS ? code : MPI_Comm_size(comm, &call->ranks));
}

static sbi_array array_of(const char *name, sbi_role role, const sb_reduce_args *args, size_t n,
                          const void *data, sb_type type, const ptrdiff_t *strides)
{
    sbi_view x = sbi_stacked(sbi_view_of(data, type, strides[1], strides[2]), 0, strides[0]);
    return (sbi_array){name, role, x, {1, args->outer, n, args->inner}};
}

static sb_status read_arguments(sb_reduce_args *a, const sb_reduce_args *given)
{
    given = sbi_read_arguments(SBI_MPI_NAME, "args", given,
                               SBI_SIZE_UP_TO(sb_reduce_args, correction), sizeof *a, a);
    if (given == NULL)
        return SB_ERROR_ARGUMENT;
    memmove(a, given, sizeof *a);
    a->struct_size = sizeof *a;
    if ((unsigned)a->operation > SB_STD)
        return sbi_refuse(SBI_MPI_NAME, "operation is not a sum, a dot or a moment");
    if (a->operation != SB_VARIANCE && a->operation != SB_STD)
        a->correction = 0;
    if (!__builtin_isfinite(a->correction))
        return sbi_refuse(SBI_MPI_NAME, "correction is not finite");
    if (sbi_check_type(SBI_MPI_NAME, "type", a->type) != SB_OK ||
        sbi_check_type(SBI_MPI_NAME, "result_type", a->result_type) != SB_OK)
        return SB_ERROR_ARGUMENT;
    const sbi_array arrays[] = {
        array_of("x", SBI_REPLACEABLE, a, a->n, a->x, a->type, a->x_strides),
        array_of("y", SBI_INPUT, a, a->operation == SB_DOT ? a->n : 0, a->y, a->type, a->y_strides),
        array_of("result", SBI_OUTPUT, a, 1, a->result, a->result_type, a->result_strides)};
    return sbi_check_arrays(SBI_MPI_NAME, SBI_COUNT(arrays), arrays);
}

/* One reduction finds the first rank that failed, the greatest n, and the greatest and the least of
 * each member that must agree. Signed, since some MPIs compare unsigned numbers as if they were. */
static sb_status agree(sbi_mpi_call *call, sb_status own)
{
    static const char *const names[] = {"operation", "type",  "result_type",
                                        "outer",     "inner", "correction"};
    enum { SHARED = SBI_COUNT(names), FAILED = 2 * SHARED, LONGEST, COUNT };
    const sb_reduce_args *a = &call->args;
    int64_t greatest[COUNT];
    int64_t values[COUNT] = {a->operation, a->type, a->result_type, (int64_t)a->outer,
                             (int64_t)a->inner};
    memcpy(&values[SHARED - 1], &a->correction, sizeof a->correction);
    for (size_t i = 0; i < SHARED; i++)
        values[SHARED + i] = ~values[i];
    values[FAILED] = own != SB_OK ? call->ranks - call->rank : 0;
    values[LONGEST] = (int64_t)a->n;
    int code = MPI_Allreduce(values, greatest, COUNT, MPI_INT64_T, MPI_MAX, call->comm);
    if (code != MPI_SUCCESS)
        return sbi_mpi_status(code);
    if (greatest[FAILED] != 0) {
        char cause[sizeof message];
        int first = call->ranks - (int)greatest[FAILED];
        memcpy(cause, message, sizeof cause);
        code = MPI_Bcast(cause, sizeof cause, MPI_CHAR, first, call->comm);
        return code != MPI_SUCCESS ? sbi_mpi_status(code)
                                   : sbi_fail(SB_ERROR_ARGUMENT, "%s, on rank %d", cause, first);
    }
    for (size_t i = 0; i < SHARED; i++)
        if (greatest[i] != ~greatest[SHARED + i])
            return sbi_fail(SB_ERROR_ARGUMENT, SBI_MPI_NAME ": the ranks differ in %s", names[i]);
    call->lines = a->outer * a->inner;
    call->longest = (size_t)greatest[LONGEST];
    return SB_OK;
}

static sb_status check_running(void)
{
    int started = 0, ended = 0;
    (void)MPI_Initialized(&started);
    (void)MPI_Finalized(&ended);
    return started && !ended ? SB_OK : sbi_refuse(SBI_MPI_NAME, "MPI is not initialised");
}

sb_status sb_mpi_allreduce(const sb_reduce_args *args, MPI_Comm comm)
{
    sbi_mpi_call call = {0};
    sb_status status = check_running();
    if (status == SB_OK)
        status = join(&call, comm);
    if (status == SB_OK)
        status = agree(&call, read_arguments(&call.args, args));
    if (status != SB_OK || call.lines == 0)
        return status;
    bool few = call.longest <= FEW_TERMS && call.lines > 1;
    return few ? sbi_mpi_by_terms(&call) : sbi_mpi_by_accumulators(&call);
}

sb_status sb_mpi_allreduce_fortran(const sb_reduce_args *args, MPI_Fint comm)
{
    sb_status status = check_running();
    return status != SB_OK ? status : sb_mpi_allreduce(args, MPI_Comm_f2c(comm));
}
