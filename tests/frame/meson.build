test(
  'frame',
  executable(
    'test_frame',
    'test_misuse.c',
    'test_view.c',
    dependencies: [samebits_static_dep, test_support_dep],
  ),
)
test('layers', find_program('python3'), args: [files('test_layers.py'), meson.project_source_root()])
