test(
  'verifier',
  executable(
    'verifier_test',
    'oracle_test.c',
    'verifier_test.c',
    dependencies: [test_support_dep, verifier_dep, samebits_dep],
  ),
  suite: 'verify',
  timeout: 120,
)
