! The module samebits: each shape of interface, against values that exact arithmetic gives.
program test_module
  use, intrinsic :: iso_c_binding
  use samebits
  implicit none
  integer(c_size_t), parameter :: three = 3
  real(c_double), parameter :: e = transfer(int(z'4005BF0A8B145769', c_int64_t), 1d0)
  real(c_double), target :: y(3), z(3), table(2, 3), means(2), sine, cosine
  real(c_float) :: singles(3)
  integer(c_int16_t) :: halves(3)
  type(sb_reduce_args) :: args

  call sb_exp_f64(three, [0d0, 1d0, -1d4], y)
  if (any(y /= [1d0, e, 0d0]) .or. sb_exp(1d0) /= e .or. sb_expf(1.0) /= real(e)) error stop "exp"
  call sb_pow_f32(three, [2.0, 9.0, 4.0], [3.0, 0.5, -1.0], singles)
  if (any(singles /= [8.0, 3.0, 0.25]) .or. sb_hypot(3d0, 4d0) /= 5) error stop "two arguments"
  call sb_f32_to_f16(three, singles, halves)
  if (any(halves /= [18432, 16896, 13312])) error stop "halves"
  call sb_sincos_f64(three, [0d0, 1d0, 2d0], y, z)
  call sb_sincos(2d0, sine, cosine)
  if (y(1) /= 0 .or. z(1) /= 1 .or. y(3) /= sine .or. z(3) /= cosine) error stop "sincos"
  call sb_tanh_fast_f64(three, [0d0, 99d0, -99d0], y)
  if (any(y /= [0, 1, -1])) error stop "a fast function"

  if (sb_sum_f64(three, [1d300, 1d0, -1d300]) /= 1) error stop "sum"
  if (sb_dot_f32(three, [1e30, 2.0, 1e30], [1e30, 3.0, -1e30]) /= 6) error stop "dot"
  if (sb_variance_f64(three, 1d9 + [1, 2, 3], 1d0) /= 1) error stop "variance"
  call sb_cumsum_f64(three, [1d300, 1d0, -1d300], y)
  if (any(y /= [1d300, 1d300, 1d0])) error stop "cumsum"

  table = reshape([1d300, 1d0, 3d0, 2d0, -1d300, 6d0], [2, 3])
  args = sb_reduce_args(operation=SB_MEAN, n=3, inner=2, x=c_loc(table), x_strides=[0, 2, 1], &
                        result=c_loc(means), result_strides=[0, 0, 1])
  if (sb_reduce(args) /= SB_OK) error stop sb_last_error()
  if (any(means /= [1, 3])) error stop "along an axis"
  args%x = c_null_ptr
  if (sb_reduce(args) /= SB_ERROR_ARGUMENT) error stop "a null array"
  if (sb_last_error() /= "sb_reduce: x is null") error stop sb_last_error()
end program
