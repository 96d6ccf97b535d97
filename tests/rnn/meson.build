rnn_problem = static_library('rnn_problem', 'problem.c', 'model.c', dependencies: random_deps)

test(
  'rnn',
  executable(
    'test_rnn',
    'test_rnn.c',
    'test_steps.c',
    c_args: '-DTORCH_CASES="@0@"'.format(meson.current_source_dir() / 'torch_cases.txt'),
    link_with: rnn_problem,
    dependencies: random_draws_dep,
  ),
  timeout: 300,
)
test(
  'rnn_threads',
  executable('test_rnn_threads', 'test_threads.c', link_with: rnn_problem, dependencies: random_deps),
  timeout: 300,
)
test('gru_dropout', gru_dropout, timeout: 300)
