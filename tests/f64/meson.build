f64_subjects_dep = declare_dependency(
  link_with: static_library(
    'f64_subjects',
    'subjects.c',
    include_directories: private_include,
  ),
  include_directories: [private_include, include_directories('.')],
  dependencies: m_dep,
)

f64_deps = [f64_subjects_dep, samebits_static_dep, verifier_dep, plain_support_dep]
f64_check = static_library('f64_check', 'check.c', dependencies: f64_deps)

test(
  'f64',
  executable('test_f64', 'test_f64.c', link_with: f64_check, dependencies: [f64_deps, test_support_dep]),
  timeout: 300,
)

prove_f64 = executable('prove-f64', 'prove.c', link_with: f64_check, dependencies: f64_deps)
test('f64_near_ties', prove_f64, args: ['--cases', files('near_ties.tsv')])
foreach name : ['sqrt', 'rsqrt', 'exp', 'expm1', 'log', 'log1p', 'sigmoid', 'tanh']
  test('prove_' + name + '_f64', prove_f64, args: [name, '100000000'], suite: 'long', timeout: 3600)
endforeach
