test(
  'blas',
  executable(
    'test_blas',
    '../threads/faults.c',
    'model.c',
    'storage.c',
    'test_recipes.c',
    'test_vectors.c',
    link_args: threads_wraps,
    dependencies: [blas_static_dep, samebits_static_dep, test_support_dep],
  ),
  timeout: 600,
)
