f64_stages_dep = declare_dependency(
  link_with: static_library(
    'f64_stages',
    'stages.c',
    c_args: verifier_args,
    dependencies: samebits_static_dep,
  ),
  include_directories: include_directories('.'),
  dependencies: samebits_static_dep,
)

test(
  'f64',
  executable('test_f64', 'test_f64.c', dependencies: [f64_stages_dep, verifier_dep, test_support_dep]),
  timeout: 300,
)

# 200,000 seeded inputs a kernel, beside the special values and the edges.
test('f64_sample', samebits_verify, args: ['--step', '500', '*_f64'], timeout: 300)
test('f64_near_ties', samebits_verify, args: ['--cases', files('../data/near_ties.tsv')])
