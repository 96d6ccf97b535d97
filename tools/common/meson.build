# Headers shared by tools, tests and benchmarks: #include "common/inputs.h".
tools_common_dep = declare_dependency(
  include_directories: [public_include, include_directories('..')],
  compile_args: '-D_DEFAULT_SOURCE',
)
