elementwise_deps = [test_support_dep, verifier_dep, samebits_dep]
elementwise_sample = static_library('elementwise_sample', 'sample.c', dependencies: elementwise_deps)

# Each program, with its suites.
elementwise_tests = {
  'accuracy': [],
  'caller': [],
  'drafts': [],
  'layout': [],
  'property': [],
  'regression': [],
  'target': [],
  'huge': ['long'],
  'list': [],
}
if get_option('b_sanitize') == 'none' and cc.has_function('__libc_malloc')
  elementwise_tests += {'allocation': []}
endif

foreach name, suites : elementwise_tests
  test(
    'elementwise_' + name,
    executable(
      'test_' + name,
      'test_' + name + '.c',
      link_with: [elementwise_sample, libm_loops],
      dependencies: [elementwise_deps, dependency('dl')],
    ),
    env: {'SAMEBITS_DROPIN': libm_dropin.full_path()},
    depends: libm_dropin,
    suite: ['elementwise'] + suites,
    timeout: 1800,
  )
endforeach

test(
  'elementwise_threads',
  executable(
    'test_threads',
    'test_threads.c',
    c_args: '-D_GNU_SOURCE',
    dependencies: [plain_support_dep, samebits_dep, threads_dep],
  ),
  suite: ['elementwise', 'threads'],
  timeout: 300,
)

test(
  'elementwise_subnormals',
  executable(
    'test_subnormals',
    'test_subnormals.c',
    link_args: '-Wl,--wrap=sbi_run',
    dependencies: [test_support_dep, samebits_static_dep],
  ),
  suite: 'elementwise',
  timeout: 300,
)

# The library's objects without SLEEF, for which the test stands in.
test(
  'elementwise_sleef_margin',
  executable(
    'test_sleef_margin',
    'test_sleef_margin.c',
    objects: library_objects,
    dependencies: [test_support_dep, verifier_dep, threads_dep],
  ),
  suite: 'elementwise',
  timeout: 300,
)

test(
  'elementwise_digests',
  samebits_verify,
  args: ['--digests', 'exp_f32', 'sigmoid_f32', 'sqrt_f32'],
  suite: 'exhaustive',
  is_parallel: false,
  timeout: 900,
)
