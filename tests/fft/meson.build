test(
  'fft',
  executable(
    'test_fft',
    'model.c',
    'test_api.c',
    'test_recipe.c',
    link_args: '-Wl,--wrap=malloc',
    dependencies: [samebits_static_dep, test_support_dep],
    link_language: get_option('b_sanitize') == 'none' ? 'c' : 'cpp',
  ),
  timeout: 300,
)
