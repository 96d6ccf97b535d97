/* A checked call, and the two ways to run it. Both are exact, so the choice changes only speed. */
#ifndef SBI_MPI_PLAN_H
#define SBI_MPI_PLAN_H

#include <stdbool.h>

#include "samebits/mpi.h"
#include "src/base/sizes.h"
#include "src/base/status.h"

#define SBI_MPI_NAME "sb_mpi_allreduce"

typedef struct {
    sb_reduce_args args;
    MPI_Comm comm;
    int rank, ranks;
    size_t lines;   /* outer * inner */
    size_t longest; /* the greatest n of any rank */
} sbi_mpi_call;

/* Each rank is sent all the terms of some lines. For lines that are shorter than an accumulator. */
sb_status sbi_mpi_by_terms(const sbi_mpi_call *call);

/* Each rank adds up its own terms, and MPI merges the accumulators. */
sb_status sbi_mpi_by_accumulators(const sbi_mpi_call *call);

/* The status for a code that MPI returned. */
sb_status sbi_mpi_status(int code);

/* Collective: fails on every rank unless all have their memory. */
sb_status sbi_mpi_all_allocated(const sbi_mpi_call *call, bool allocated);

/* Where term i of a line lies. */
static inline char *sbi_mpi_at(const sb_reduce_args *args, const void *data, sb_type type,
                               const ptrdiff_t strides[3], size_t line, size_t i)
{
    size_t elements = line / args->inner * (size_t)strides[0] + i * (size_t)strides[1] +
                      line % args->inner * (size_t)strides[2];
    return (char *)((uintptr_t)data + elements * sb_type_size(type));
}

#endif
