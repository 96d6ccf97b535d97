test(
  'wide',
  executable(
    'test_wide',
    'test_wide.c',
    dependencies: [criterion_dep, samebits_static_dep, oracle_dep],
  ),
)
