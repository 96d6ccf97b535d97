# Nothing here is built by default. `./dev bench` finds benchmarks by name, in any folder below:
# executables called bench-NAME, and scripts called bench_NAME.py, which get a Python with PyTorch.
bench_include = [public_include, include_directories('common', '../tools/common')]
bench_support_dep = declare_dependency(
  link_with: static_library(
    'bench',
    files('common/memory.c', 'common/setup.c', 'common/table.c', 'common/timer.c'),
    c_args: '-D_POSIX_C_SOURCE=200809L',
    include_directories: bench_include,
    build_by_default: false,
  ),
  include_directories: bench_include,
  dependencies: m_dep,
)
bench_dep = declare_dependency(dependencies: [bench_support_dep, samebits_dep])

# The timer, for benchlib.py.
shared_library(
  'timer',
  files('common/memory.c', 'common/timer.c'),
  c_args: '-D_POSIX_C_SOURCE=200809L',
  include_directories: bench_include,
  dependencies: m_dep,
  build_by_default: false,
)

foreach folder : ['elementwise', 'f64', 'dropin', 'reduce', 'linalg', 'random', 'release', 'mpi']
  subdir(folder)
endforeach
