openblas_dep = dependency('openblas', required: false)
foreach name : openblas_dep.found() ? ['gemm', 'products'] : []
  executable(
    'bench-' + name,
    name + '.c',
    'operands.c',
    c_args: '-D_POSIX_C_SOURCE=200809L',
    dependencies: [bench_dep, openblas_dep.as_system()],
    build_by_default: false,
  )
endforeach
