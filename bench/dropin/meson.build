executable(
  'bench-dropin',
  'main.c',
  '../elementwise/workload.c',
  c_args: [
    '-D_DEFAULT_SOURCE',
    '-DDROPIN="@0@"'.format(libm_dropin.full_path()),
    '-DCOMMAND="@0@"'.format(samebits_command.full_path()),
  ],
  include_directories: private_include,
  link_with: libm_loops,
  link_depends: [libm_dropin, blas_dropin, lapack_dropin, python_startup, samebits_command],
  dependencies: [bench_dep, dependency('dl')],
  build_by_default: false,
)
