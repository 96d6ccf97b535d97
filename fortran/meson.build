# A compiled module suits only one compiler, so the source is installed, and users compile it.
fortran_module = custom_target(
  input: ['interfaces.py', 'samebits.f90.in'] + files(
    '../include/samebits/core.h',
    '../include/samebits/elementwise.h',
    '../include/samebits/elementwise_f64.h',
    '../include/samebits/reduce.h',
    '../include/samebits/scalar.h',
  ),
  output: 'samebits.f90',
  command: [python3, '@INPUT@'],
  capture: true,
  install: true,
  install_dir: get_option('includedir') / 'samebits',
)
