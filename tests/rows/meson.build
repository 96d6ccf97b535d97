test(
  'rows',
  executable(
    'test_rows',
    'model.c',
    'test_attention.c',
    'test_cases.c',
    'test_rows.c',
    dependencies: [samebits_dep, test_support_dep],
  ),
  timeout: 300,
)

terms_unit = configure_file(
  input: lane_unit_template,
  output: 'terms_lanes.cc',
  configuration: {'UNIT': 'tests/rows/terms_lanes.c'},
)
terms_objects = []
foreach name, target : lane_targets
  terms_objects += static_library(
    'terms_' + name,
    target['language'] == 'c' ? 'terms_lanes.c' : terms_unit,
    c_args: target['args'],
    cpp_args: target['args'],
    include_directories: private_include,
    dependencies: [sleef_dep, target['dependencies']],
  ).extract_all_objects(recursive: false)
endforeach

prove_terms = executable(
  'test_terms',
  'test_terms.c',
  objects: terms_objects,
  dependencies: [samebits_static_dep, plain_support_dep],
  link_language: get_option('b_sanitize') == 'none' ? 'c' : 'cpp',
)
test('softmax_terms', prove_terms, args: ['4099'], suite: 'emulated', timeout: 300)
test('prove_softmax_terms', prove_terms, args: ['1'], suite: 'long', timeout: 3600)
