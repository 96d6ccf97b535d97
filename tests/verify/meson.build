test(
  'verifier',
  executable(
    'test_verifier',
    'test_oracle.c',
    'test_verifier.c',
    dependencies: [test_support_dep, verifier_dep, samebits_dep],
  ),
  suite: 'verify',
  timeout: 120,
)
