# Each folder adds to two lists: library_sources, compiled once, and lane_units, compiled once for
# each target against the lane vocabulary.
library_sources = []
lane_units = []

# Internal headers are included by their path from the project's root.
private_include = [public_include, include_directories('..')]

subdir('lanes')
foreach folder : ['core', 'wide', 'threads', 'elementwise', 'reduce', 'rows', 'linalg', 'random', 'rnn']
  subdir(folder)
endforeach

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

# A SIMD target compiles a unit as C++, through a file that only includes it.
cpp_units = []
foreach unit : lane_units
  cpp_units += configure_file(
    input: lane_unit_template,
    output: unit.underscorify() + '.cc',
    configuration: {'UNIT': unit},
  )
endforeach
c_units = []
foreach unit : lane_units
  c_units += files('..' / unit)
endforeach

library_deps = [sleef_dep, m_dep, threads_dep]
library_objects = []
foreach name, target : lane_targets
  library_objects += static_library(
    'lanes_' + name,
    target['language'] == 'c' ? c_units : cpp_units,
    c_args: target['args'],
    cpp_args: target['args'],
    include_directories: private_include,
    dependencies: [sleef_dep, target['dependencies']],
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ).extract_all_objects(recursive: false)
endforeach
library_objects += static_library(
  'common',
  library_sources,
  c_args: '-fno-math-errno',
  include_directories: private_include,
  dependencies: library_deps,
  gnu_symbol_visibility: 'hidden',
  pic: true,
).extract_all_objects(recursive: false)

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
