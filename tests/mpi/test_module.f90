! The module samebits_mpi. Run by mpirun.
program test_module
  use, intrinsic :: iso_c_binding
  use mpi
  use samebits
  use samebits_mpi
  implicit none
  integer, parameter :: world = MPI_COMM_WORLD
  integer(c_size_t), parameter :: n = 999
  real(c_double), target :: x(n), table(3, n), value, sums(3), pair(2)
  real(c_float) :: single
  integer :: rank, ranks, error, i, first, last

  call MPI_Init(error)
  call MPI_Comm_rank(world, rank, error)
  call MPI_Comm_size(world, ranks, error)
  first = int(n) * rank / ranks + 1
  last = int(n) * (rank + 1) / ranks
  x = [(real(i, c_double), i = 1, int(n))]
  x([1, 999]) = [1d300, -1d300]
  table = spread(x, 1, 3) * spread([1, 2, -4], 2, n)

  call succeeds(sb_mpi_allreduce(SB_SUM, x(first:last), value, world))
  if (value /= 498500) error stop "one value"
  call succeeds(sb_mpi_allreduce(SB_SUM, table(:, first:last), sums, world))
  if (any(sums /= 498500 * [1, 2, -4])) error stop "the rows of a table"
  call succeeds(sb_mpi_allreduce(SB_SUM, table(2, first:last), value, world))
  if (value /= 997000) error stop "a strided section"
  call succeeds(sb_mpi_allreduce(SB_MEAN, [1d0, 2d0 * rank], sums(1:3:2), world))
  if (any(sums /= [1, 997000, ranks - 1])) error stop "element by element"
  call succeeds(sb_mpi_allreduce(SB_SUM, x(1:merge(0, 1, rank > 0)), value, world))
  if (value /= 1d300) error stop "ranks without terms"

  x = 1 / x
  call succeeds(sb_mpi_allreduce(SB_DOT, x(first:last), value, world, y=table(3, first:last)))
  if (value /= sb_dot_f64(n, x, table(3, :))) error stop "a dot"
  call succeeds(sb_mpi_allreduce(SB_VARIANCE, real(x(first:last)), single, world, correction=1d0))
  if (single /= sb_variance_f32(n, real(x), 1d0)) error stop "a variance of floats"
  call succeeds(sb_mpi_allreduce( &
    sb_reduce_args(operation=SB_NORM, n=last - first + 1, x=c_loc(x(first)), result=c_loc(value)), world))
  if (value /= sb_norm_f64(n, x)) error stop "the general call"

  call fails(sb_mpi_allreduce(SB_SUM, x(:merge(3, 2, rank == 0)), pair, world), "result's axes, on rank 0")
  call fails(sb_mpi_allreduce(SB_DOT, x, value, world, y=pair), "the shape of x")
  call MPI_Finalize(error)

contains

  subroutine succeeds(status)
    integer, intent(in) :: status
    if (status /= SB_OK) error stop sb_mpi_last_error()
  end subroutine

  subroutine fails(status, cause)
    integer, intent(in) :: status
    character(*), intent(in) :: cause
    if (status /= SB_ERROR_ARGUMENT .or. index(sb_mpi_last_error(), cause) == 0) error stop cause
  end subroutine

end program
