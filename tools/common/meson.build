# Headers shared by tools, tests and benchmarks: #include "common/inputs.h".
tools_common_dep = declare_dependency(
  include_directories: [public_include, include_directories('..')],
  compile_args: '-D_DEFAULT_SOURCE',
)

# For those that include libm.h.
libm_loops = []
foreach letter, args : vector_abis
  libm_loops += static_library(
    'libm_loops_' + letter,
    'libm_loops.c',
    c_args: args + ('-DLIBM_ABI=LIBM_ABI_' + letter),
    include_directories: private_include,
    build_by_default: false,
  )
endforeach
