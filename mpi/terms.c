/* Short lines. In each round, every rank is sent all the terms of `width` lines, reduces them with
 * sb_reduce(), and shares the results. The last round is padded with lines of zeros. */
#include <stdlib.h>

#include "mpi/plan.h"

/* The terms that a rank sends in a round, so that they stay in the cache. */
enum { TERMS_AT_ONCE = 1 << 18 };

typedef struct {
    int *ns;                        /* each rank's n */
    int *sent, *sent_at;            /* for MPI_Alltoallv, in bytes */
    int *received, *received_at;    /* likewise */
    char *packed, *x, *y, *results; /* x and y hold the terms of this rank's lines */
} scratch;

static void copy_strided(size_t size, size_t count, const char *from, ptrdiff_t from_stride,
                         char *to, ptrdiff_t to_stride)
{
    if (from_stride == 1 && to_stride == 1) {
        memcpy(to, from, count * size);
        return;
    }
    for (ptrdiff_t j = 0; j < (ptrdiff_t)count; j++)
        memcpy(to + j * to_stride * (ptrdiff_t)size, from + j * from_stride * (ptrdiff_t)size,
               size);
}

/* How many of the lines from `line` up to `end` lie one stride apart. */
static size_t run_length(const sb_reduce_args *a, size_t line, size_t end)
{
    return sbi_least(end - line, a->inner - line % a->inner);
}

/* Whether these lines exist, and are adjacent in memory; then MPI can use them where they lie. */
static bool are_adjacent(const sbi_mpi_call *call, const ptrdiff_t *strides, size_t first,
                         size_t count)
{
    return strides[2] == 1 && run_length(&call->args, first, call->lines) >= count;
}

/* This rank's terms of the round, in the order (rank to send to, term, line). */
static const char *pack(const sbi_mpi_call *call, const void *data, const ptrdiff_t *strides,
                        size_t first, size_t width, char *packed)
{
    const sb_reduce_args *a = &call->args;
    size_t size = sb_type_size(a->type), ranks = (size_t)call->ranks;
    if (a->n == 1 && are_adjacent(call, strides, first, ranks * width))
        return sbi_mpi_at(a, data, a->type, strides, first, 0);
    for (size_t row = 0; row < ranks * a->n; row++) {
        size_t start = first + row / a->n * width, line = start;
        size_t end = sbi_least(start + width, call->lines);
        char *to = packed + row * width * size;
        for (size_t count = 0; line < end; line += count) {
            count = run_length(a, line, end);
            copy_strided(size, count, sbi_mpi_at(a, data, a->type, strides, line, row % a->n),
                         strides[2], to + (line - start) * size, 1);
        }
        memset(to + (line - start) * size, 0, (start + width - line) * size);
    }
    return packed;
}

static void unpack(const sbi_mpi_call *call, const char *results, size_t first, size_t end)
{
    const sb_reduce_args *a = &call->args;
    size_t size = sb_type_size(a->result_type);
    for (size_t line = first, count = 0; line < end; line += count) {
        count = run_length(a, line, end);
        copy_strided(size, count, results + (line - first) * size, 1,
                     sbi_mpi_at(a, a->result, a->result_type, a->result_strides, line, 0),
                     a->result_strides[2]);
    }
}

static int deal(const sbi_mpi_call *call, const scratch *s, const char *packed, char *terms)
{
    return MPI_Alltoallv(packed, s->sent, s->sent_at, MPI_BYTE, terms, s->received, s->received_at,
                         MPI_BYTE, call->comm);
}

static int run_round(const sbi_mpi_call *call, const scratch *s, size_t first, size_t width)
{
    const sb_reduce_args *a = &call->args;
    int row = (int)(width * sb_type_size(a->type)), n = 0;
    for (int r = 0; r < call->ranks; n += s->ns[r++]) {
        s->sent[r] = (int)a->n * row;
        s->sent_at[r] = r * s->sent[r];
        s->received[r] = s->ns[r] * row;
        s->received_at[r] = n * row;
    }
    int code = deal(call, s, pack(call, a->x, a->x_strides, first, width, s->packed), s->x);
    if (code == MPI_SUCCESS && a->operation == SB_DOT)
        code = deal(call, s, pack(call, a->y, a->y_strides, first, width, s->packed), s->y);
    if (code != MPI_SUCCESS)
        return code;

    size_t count = (size_t)call->ranks * width, bytes = width * sb_type_size(a->result_type);
    bool direct = are_adjacent(call, a->result_strides, first, count);
    char *results =
        direct ? sbi_mpi_at(a, a->result, a->result_type, a->result_strides, first, 0) : s->results;
    sb_reduce_args own = {sizeof own,
                          a->operation,
                          a->type,
                          a->result_type,
                          .outer = 1,
                          .n = (size_t)n,
                          .inner = width,
                          .x = s->x,
                          .x_strides = {0, (ptrdiff_t)width, 1},
                          .y = s->y,
                          .y_strides = {0, (ptrdiff_t)width, 1},
                          .result = results + (size_t)call->rank * bytes,
                          .result_strides = {0, 0, 1},
                          .correction = a->correction};
    (void)sb_reduce(&own); /* which fails only on what has been checked */
    code = MPI_Allgather(MPI_IN_PLACE, 0, MPI_BYTE, results, (int)bytes, MPI_BYTE, call->comm);
    if (code == MPI_SUCCESS && !direct)
        unpack(call, results, first, sbi_least(first + count, call->lines));
    return code;
}

static size_t width_for(const sbi_mpi_call *call, size_t first, size_t widest)
{
    return sbi_least(widest, (call->lines - first - 1) / (size_t)call->ranks + 1);
}

sb_status sbi_mpi_by_terms(const sbi_mpi_call *call)
{
    size_t ranks = (size_t)call->ranks, most = ranks * (call->longest > 0 ? call->longest : 1);
    size_t widest = width_for(call, 0, (TERMS_AT_ONCE - 1) / most + 1);
    size_t bytes = most * widest * sizeof(double);
    int *counts = malloc(5 * ranks * sizeof *counts);
    char *room = malloc(4 * bytes);
    bool made = counts != NULL && room != NULL;
    sb_status status = sbi_mpi_all_allocated(call, made);
    if (made && status == SB_OK) {
        const scratch s = {
            counts, counts + ranks, counts + 2 * ranks, counts + 3 * ranks, counts + 4 * ranks,
            room,   room + bytes,   room + 2 * bytes,   room + 3 * bytes};
        int n = (int)call->args.n;
        int code = MPI_Allgather(&n, 1, MPI_INT, s.ns, 1, MPI_INT, call->comm);
        for (size_t first = 0; first < call->lines && code == MPI_SUCCESS; first += ranks * widest)
            code = run_round(call, &s, first, width_for(call, first, widest));
        status = sbi_mpi_status(code);
    }
    free(counts);
    free(room);
    return status;
}
