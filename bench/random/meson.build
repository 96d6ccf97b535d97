if cc.has_header('Random123/philox.h')
  executable(
    'bench-bits',
    'bits.c',
    c_args: ['-fno-tree-vectorize', '-fno-tree-slp-vectorize'],
    dependencies: bench_dep,
    build_by_default: false,
  )
endif
