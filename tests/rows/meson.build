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

prove_terms = executable(
  'test_terms',
  'test_terms.c',
  dependencies: [samebits_static_dep, plain_support_dep],
)
test('softmax_terms', prove_terms, args: ['4099'], suite: 'emulated', timeout: 300)
test('prove_softmax_terms', prove_terms, args: ['1'], suite: 'long', timeout: 3600)
