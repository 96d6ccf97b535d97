test(
  'sweep',
  executable(
    'test_sweep',
    'test_sweep.c',
    dependencies: [criterion_dep, samebits_sweep_dep, tools_common_dep, m_dep],
  ),
)
