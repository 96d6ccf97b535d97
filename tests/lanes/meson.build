# operations_lanes.c is a lane unit, built as src/meson.build builds those, at the least and most depth.
lane_test_unit = configure_file(
  input: lane_unit_template,
  output: 'operations_lanes.cc',
  configuration: {'UNIT': 'tests/lanes/operations_lanes.c'},
)
lane_test_objects = []
foreach name, target : lane_targets
  foreach suite, depth : {'shallow_lanes': '1', 'deep_lanes': '4'}
    args = target['args'] + ['-DLANE_SUITE=' + suite, '-DLANES_DEPTH=' + depth]
    lane_test_objects += static_library(
      suite + '_' + name,
      target['language'] == 'c' ? 'operations_lanes.c' : lane_test_unit,
      c_args: args,
      cpp_args: args,
      include_directories: private_include,
      dependencies: target['dependencies'],
    ).extract_all_objects(recursive: false)
  endforeach
endforeach

test(
  'lanes',
  executable(
    'test_lanes',
    'test_lanes.c',
    objects: lane_test_objects,
    dependencies: [plain_support_dep, samebits_static_dep],
    link_language: get_option('b_sanitize') == 'none' ? 'c' : 'cpp',
  ),
  suite: ['lanes', 'emulated'],
  timeout: 300,
)
