# The .c files of each folder. A lane unit, NAME_lanes, is compiled for each variant; the rest once.
sources = {
  'base': 'about formats refine status target threads',
  'base/os': 'cpu pool process',
  'base/wide': 'arithmetic constants erf exp_log formulas roots series trigonometric',
  'frame': 'check convert_lanes view work',
  'elementwise': 'api api_scalar f32_fast_lanes f32_lanes f64_fast_lanes f64_lanes plan',
  'reduce': '''api api_accumulator api_saved decision_lanes exact exact_lanes exact_line
    exact_result extreme_lanes extremes lines narrow_lanes plan row scaled scan scan_lanes
    short_lanes sums survey_lanes wide_lanes''',
  'rows': 'api f32_lanes f64_lanes plan',
  'attention': 'api backward f32_lanes plan',
  'linalg': 'api blocking blocks exact exact_lanes f32_lanes f64_lanes plan',
  'random': '''api_discrete api_dropout api_real api_stream api_truncated f32_lanes f64_lanes
    mask_lanes parameters philox_lanes plan''',
  'rnn': 'api api_step f32_lanes f64_lanes layer plan',
  'layers': '''api_batch_norm api_convolution api_embedding api_group_norm api_pool api_softmax
    api_steps f32_lanes f64_lanes plan tensor''',
  'fft': 'api f32_lanes f64_lanes plan roots tables',
}
# This family has no names of its own, so only its drop-in holds it.
blas_sources = {'blas': 'api_matrix api_vector f32_lanes f64_lanes plan rotations updates'}

# Internal headers are included by their path from the project's root.
private_include = [public_include, include_directories('..')]

subdir('base/lanes')

variants = []
foreach name, target : lane_targets
  variants += 'X(@0@, __VA_ARGS__)'.format(name)
endforeach
config = configuration_data()
config.set('SBI_VARIANTS(X, ...)', ' '.join(variants))
config.set_quoted('SBI_VERSION', meson.project_version())
config.set_quoted('SBI_COMPILER', cc.get_id() + ' ' + cc.version())
config.set_quoted('SBI_HIGHWAY_VERSION', highway_version)
config.set_quoted('SBI_SLEEF_VERSION', sleef_dep.version())
configure_file(output: 'config.h', configuration: config)

library_deps = [sleef_dep, m_dep, threads_dep]
objects = {}
foreach group, folders : {'library': sources, 'blas': blas_sources}
  plain_sources = []
  c_units = []
  cpp_units = []
  foreach folder, names : folders
    foreach name : names.split()
      path = folder / name + '.c'
      if name.endswith('_lanes')
        c_units += files(path)
        # A SIMD target compiles a unit as C++, through a file that only includes it.
        cpp_units += configure_file(
          input: lane_unit_template,
          output: path.underscorify() + '.cc',
          configuration: {'UNIT': 'src' / path},
        )
      else
        plain_sources += files(path)
      endif
    endforeach
  endforeach

  prefix = group == 'library' ? '' : group + '_'
  built = []
  foreach name, target : lane_targets
    built += static_library(
      prefix + 'lanes_' + name,
      target['language'] == 'c' ? c_units : cpp_units,
      c_args: target['args'],
      cpp_args: target['args'],
      include_directories: private_include,
      dependencies: [sleef_dep, target['dependencies']],
      gnu_symbol_visibility: 'hidden',
      pic: true,
    ).extract_all_objects(recursive: false)
  endforeach
  built += static_library(
    prefix + 'common',
    plain_sources,
    c_args: '-fno-math-errno',
    include_directories: private_include,
    dependencies: library_deps,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ).extract_all_objects(recursive: false)
  objects += {group: built}
endforeach
library_objects = objects['library']

samebits_shared = shared_library(
  'samebits',
  build_by_default: not for_python,
  objects: library_objects,
  dependencies: library_deps,
  link_language: 'c',
  version: meson.project_version(),
  soversion: 0,
  install: not for_python,
)
samebits_static = static_library(
  'samebits',
  objects: library_objects,
  dependencies: library_deps,
  link_language: 'c',
  pic: true,
  install: not for_python,
)
samebits_dep = declare_dependency(link_with: samebits_shared, include_directories: public_include)
samebits_static_dep = declare_dependency(
  link_with: samebits_static,
  include_directories: private_include,
  dependencies: library_deps,
)

subdir('dropin')
