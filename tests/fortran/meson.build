# gfortran cannot link the library of a sanitizer's build, or of another architecture.
tests_fortran = (
  find_program('gfortran', required: get_option('tests')).found()
  and get_option('b_sanitize') == 'none'
  and not meson.is_cross_build()
)
run_fortran = find_program('run.sh')
if tests_fortran
  test('fortran', run_fortran, args: ['none', fortran_module, files('test_module.f90'), samebits_shared])
endif
