/* Reductions over the ranks of an MPI communicator. Link with the library for your MPI:
 * samebits-openmpi or samebits-mpich.
 *
 * Class: correctly rounded. Every rank gets the bits that sb_reduce() gives for all the terms in
 * one process, however they are split and whatever the number of ranks. */
#ifndef SAMEBITS_MPI_H
#define SAMEBITS_MPI_H

#include <mpi.h>

#include "samebits/reduce.h"

#ifdef __cplusplus
extern "C" {
#endif

/* sb_reduce(), with its middle axis spread over the ranks: each passes its own n terms of every
 * line, and n may be 0. One line, with outer and inner of 1, gives one value. With n = 1 and
 * inner = count it combines arrays element by element, as MPI_Allreduce does; then the result may
 * be x itself, with the same strides and type.
 *
 * The operation is SB_SUM, SB_MEAN, SB_DOT, SB_SUM_SQUARES, SB_NORM, SB_VARIANCE or SB_STD. The
 * ranks must agree on it, and on the types, outer, inner and correction; not on n or strides.
 *
 * Every rank of the communicator must call. Bad arguments on any rank give an error on all, and no
 * result is written. SB_ERROR_MPI needs an error handler that returns; like SB_ERROR_MEMORY, it may
 * come when some results are written. */
SB_API sb_status sb_mpi_allreduce(const sb_reduce_args *args, MPI_Comm comm);

/* The same, for a communicator's handle in Fortran. */
SB_API sb_status sb_mpi_allreduce_fortran(const sb_reduce_args *args, MPI_Fint comm);

/* As sb_last_error(), for the calls above. */
SB_API const char *sb_mpi_last_error(void);

#ifdef __cplusplus
}
#endif

#endif
