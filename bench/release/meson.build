executable(
  'bench-release',
  'main.c',
  'work.c',
  c_args: '-D_GNU_SOURCE',
  dependencies: [bench_support_dep, dependency('dl')],
  build_by_default: false,
)
