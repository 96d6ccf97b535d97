# The library's calls of these go through faults.c.
threads_wraps = ['-Wl,--wrap=malloc', '-Wl,--wrap=pthread_create']

test(
  'threads',
  executable(
    'test_threads',
    'faults.c',
    'harness.c',
    'test_settings.c',
    'test_threads.c',
    'workload.c',
    c_args: '-D_GNU_SOURCE',
    link_args: threads_wraps,
    dependencies: [samebits_static_dep, plain_support_dep, dependency('dl')],
  ),
  env: {'SHARED_SAMEBITS': samebits_shared.full_path()},
  depends: samebits_shared,
  suite: 'threads',
  timeout: 300,
)

test(
  'threads_families',
  executable('test_families', 'test_families.c', dependencies: [blas_static_dep, samebits_static_dep]),
  suite: 'threads',
  timeout: 300,
)
