! Exact sums, dots and moments over the ranks of a communicator; see mpi.h beside this file.
! Compile it after samebits.f90, and link with samebits-openmpi or samebits-mpich.
module samebits_mpi
  use, intrinsic :: iso_c_binding
  use samebits, only: sb_reduce_args, SB_F32, SB_F64
  implicit none
  private
  public :: sb_mpi_allreduce, sb_mpi_last_error

  ! status = sb_mpi_allreduce(operation, x, result, comm [, y] [, correction])
  !   The leading axes of x are those of the result, and the rest hold this rank's terms.
  ! status = sb_mpi_allreduce(args, comm)
  !   The general call. With mpi_f08, pass comm%MPI_VAL to either.
  interface sb_mpi_allreduce
    module procedure of_args, of_floats, of_doubles
  end interface

contains

  integer function of_args(args, comm) result(status)
    type(sb_reduce_args), intent(in) :: args
    integer, intent(in) :: comm
    type(sb_reduce_args) :: sized
    interface
      integer(c_int) function allreduce(args, comm) bind(c, name="sb_mpi_allreduce_fortran")
        import
        type(sb_reduce_args), intent(in) :: args
        integer(c_int), value :: comm
      end function
    end interface
    sized = args
    sized%struct_size = c_sizeof(sized)
    status = allreduce(sized, int(comm, c_int))
  end function

  integer function of_floats(operation, x, result, comm, y, correction) result(status)
    integer(c_int), intent(in) :: operation
    real(c_float), intent(in), contiguous, target :: x(..)
    real(c_float), intent(inout), contiguous, target :: result(..)
    integer, intent(in) :: comm
    real(c_float), intent(in), contiguous, target, optional :: y(..)
    real(c_double), intent(in), optional :: correction
    status = of_arrays(operation, SB_F32, x, result, comm, y, correction)
  end function

  integer function of_doubles(operation, x, result, comm, y, correction) result(status)
    integer(c_int), intent(in) :: operation
    real(c_double), intent(in), contiguous, target :: x(..)
    real(c_double), intent(inout), contiguous, target :: result(..)
    integer, intent(in) :: comm
    real(c_double), intent(in), contiguous, target, optional :: y(..)
    real(c_double), intent(in), optional :: correction
    status = of_arrays(operation, SB_F64, x, result, comm, y, correction)
  end function

  ! An array of the wrong shape goes on as a null one, so that every rank learns of it.
  integer function of_arrays(operation, type, x, result, comm, y, correction) result(status)
    integer(c_int), intent(in) :: operation, type
    type(*), intent(in), target :: x(..)
    type(*), intent(inout), target :: result(..)
    integer, intent(in) :: comm
    type(*), intent(in), target, optional :: y(..)
    real(c_double), intent(in), optional :: correction
    type(sb_reduce_args) :: args
    args = sb_reduce_args(operation=operation, type=type, result_type=type)
    args%inner = size(result, kind=c_size_t)
    args%n = size(x, kind=c_size_t) / max(args%inner, 1_c_size_t)
    args%x_strides = [0_c_size_t, args%inner, 1_c_size_t]
    args%y_strides = args%x_strides
    args%result_strides = args%x_strides
    if (args%inner > 0) args%result = c_loc(result)
    if (present(correction)) args%correction = correction
    if (.not. leads(shape(result, c_size_t), shape(x, c_size_t))) then
      args%n = 1
    else if (args%n > 0) then
      args%x = c_loc(x)
      if (present(y)) then
        if (rank(y) == rank(x) .and. leads(shape(y, c_size_t), shape(x, c_size_t))) args%y = c_loc(y)
      end if
    end if
    status = of_args(args, comm)
  end function

  pure logical function leads(first, whole)
    integer(c_size_t), intent(in) :: first(:), whole(:)
    leads = size(first) <= size(whole)
    if (leads) leads = all(first == whole(:size(first)))
  end function

  function sb_mpi_last_error() result(text)
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    integer :: at
    interface
      type(c_ptr) function last_error() bind(c, name="sb_mpi_last_error")
        import
      end function
    end interface
    call c_f_pointer(last_error(), letters, [huge(0)])
    text = ""
    do while (letters(len(text) + 1) /= c_null_char)
      text = text // letters(len(text) + 1)
    end do
    at = index(text, "x is null")
    if (at > 0) text = text(:at + 8) // " or does not start with the result's axes" // text(at + 9:)
    at = index(text, "y is null")
    if (at > 0) text = text(:at + 8) // " or lacks the shape of x" // text(at + 9:)
  end function

end module
