test(
  'linalg',
  executable(
    'test_linalg',
    'model.c',
    'problem.c',
    'test_api.c',
    'test_products.c',
    'test_recipe.c',
    dependencies: [samebits_static_dep, test_support_dep],
  ),
  timeout: 600,
)
