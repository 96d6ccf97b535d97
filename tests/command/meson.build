test(
  'command parts',
  executable(
    'test_command_parts',
    'test_common.c',
    'test_probe.c',
    'test_timing.c',
    'test_values.c',
    dependencies: [test_support_dep, command_dep],
  ),
)

test(
  'command',
  find_program('python3'),
  args: [
    files('test_command.py'),
    samebits_command,
    shared_module('foreign_kernels', 'foreign_kernels.c', c_args: '-D_DEFAULT_SOURCE'),
    tail_sigmoid,
    blas_dropin,
    sleef_dep.get_variable(pkgconfig: 'libdir') / 'libsleef.so',
  ],
  timeout: 300,
)
test('tail example', catch_the_tail)
