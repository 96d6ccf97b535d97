openblas_dep = dependency('openblas', required: false)
if openblas_dep.found()
  executable(
    'bench-gemm',
    'gemm.c',
    c_args: '-D_POSIX_C_SOURCE=200809L',
    dependencies: [bench_dep, openblas_dep.as_system()],
    build_by_default: false,
  )
endif
