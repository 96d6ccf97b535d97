random123_dep = disabler()
if cc.has_header('Random123/philox.h', required: get_option('tests'))
  random123_dep = declare_dependency()
endif

random_deps = [test_support_dep, samebits_static_dep]
random_draws = static_library('random_draws', 'draws.c', dependencies: random_deps)
random_draws_dep = declare_dependency(
  link_with: random_draws,
  include_directories: '.',
  dependencies: random_deps,
)

test(
  'random',
  executable(
    'test_random',
    'test_allocation.c',
    'test_dropout.c',
    'test_extreme.c',
    'model.c',
    'test_recipe.c',
    'test_statistics.c',
    'test_stream.c',
    link_args: '-Wl,--wrap=malloc,--wrap=calloc,--wrap=aligned_alloc',
    dependencies: [random_draws_dep, random123_dep],
  ),
  timeout: 300,
)
test(
  'random_threads',
  executable('test_random_threads', 'test_threads.c', dependencies: random_draws_dep),
  timeout: 300,
)

train_twice_hash = 'f8335f3cb8bdc8ec'
test('train_twice_hash', train_twice, args: ['--expect', train_twice_hash], suite: 'emulated')
test(
  'train_twice',
  find_program('python3'),
  args: [files('test_train_twice.py'), train_twice, train_twice_hash],
  timeout: 300,
)
