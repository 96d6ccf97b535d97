tail_sigmoid = shared_library('tail_sigmoid', 'tail_sigmoid.c', dependencies: m_dep)
catch_the_tail = executable(
  'catch_the_tail',
  'catch_the_tail.c',
  link_with: tail_sigmoid,
  dependencies: samebits_sweep_dep,
)

train_twice = executable('train_twice', 'train_twice.c', dependencies: samebits_dep)
gru_dropout = executable('gru_dropout', 'gru_dropout.c', dependencies: samebits_dep)
