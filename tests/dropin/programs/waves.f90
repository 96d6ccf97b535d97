! Loops that gfortran sends to libmvec, with tails that it sends to libm.
program waves
  implicit none
  integer, parameter :: n = 10007
  real(8) :: x(n), y(n, 6)
  real(4) :: single(n), z(n, 3)
  complex(8) :: w(n)
  integer :: i, unlike

  x = [(real(mod(i * 7919, n), 8) / 512 + 0.125d0, i = 1, n)]
  single = real(x, 4)
  y(:, 1) = sin(x)
  y(:, 2) = exp(x) * log(x)
  y(:, 3) = x**1.7d0
  y(:, 4) = tanh(x / 8) + erf(x / 8)
  y(:, 5) = atan2(x, x - 9)
  y(:, 6) = log_gamma(x) + gamma(x)
  z(:, 1) = cos(single)
  z(:, 2) = exp(single)
  z(:, 3) = single**0.3
  w = log(sqrt(exp(cmplx(x / 8, x, 8))))

  unlike = 0
  do i = 1, n
    if (alone(x(i)) /= y(i, 1)) unlike = unlike + 1
  end do
  print '(i0, a)', unlike, ' sines differ from the same input alone'
  print '(8z17.16, 3z9.8)', (y(i, :), w(i), z(i, :), i = 1, n)
contains
  real(8) function alone(value)
    real(8), intent(in) :: value
    real(8), volatile :: hidden
    hidden = value
    alone = sin(hidden)
  end function
end program
