test_reduce = executable(
  'test_reduce',
  'data.c',
  'model.c',
  'test_accumulator.c',
  'test_cases.c',
  'test_layouts.c',
  'test_short_cuts.c',
  'test_values.c',
  dependencies: [samebits_static_dep, test_support_dep],
)
test('reduce', test_reduce, timeout: 300)

test(
  'reduce_everywhere',
  executable('test_same_everywhere', 'test_same_everywhere.c', dependencies: [samebits_dep, plain_support_dep]),
  suite: ['threads', 'emulated'],
  timeout: 300,
)

test(
  'past_2_31',
  executable('test_past_2_31', 'test_past_2_31.c', dependencies: samebits_dep),
  suite: 'long',
  is_parallel: false,
  timeout: 600,
)
