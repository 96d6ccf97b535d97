test(
  'rows',
  executable(
    'test_rows',
    'model.c',
    'test_attention.c',
    'test_cases.c',
    'test_rows.c',
    dependencies: [samebits_dep, test_support_dep],
  ),
  timeout: 300,
)
