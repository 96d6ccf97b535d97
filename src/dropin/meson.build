# Other libraries' ABIs. A wheel keeps them in a folder of its own under the environment's lib.
dropin_dir = for_python ? get_option('datadir') / 'lib/samebits' : get_option('libdir')
if host_machine.system() != 'linux'
  libm_dropin = disabler()
  subdir_done()
endif

sleef_headers = sleef_dep.partial_dependency(compile_args: true, includes: true)
without_sleef_dep = declare_dependency(
  sources: files('without_sleef.c'),
  include_directories: private_include,
  dependencies: [sleef_headers, m_dep, threads_dep],
)

# Optimised even in a debug build, where a square root would be a call to our own sqrt.
dropin_args = ['-O2', '-fno-math-errno']
libm_args = dropin_args
libm_sources = files('libm/api.c', 'libm/api_complex.c', 'libm/exact.c', 'libm/faults.c')
libm_units = {
  'scalar_fma' in lane_targets ? 'scalar_fma' : 'scalar': files('libm/scalar_lanes.c'),
}
foreach name : ['avx2', 'neon']
  if name in lane_targets
    libm_args += '-DSBI_HAS_REGISTER_UNIT'
    libm_units += {
      name: configure_file(
        input: lane_unit_template,
        output: 'register_lanes.cc',
        configuration: {'UNIT': 'src/dropin/libm/register_lanes.c'},
      ),
    }
  endif
endforeach
if host_machine.cpu_family() in ['x86_64', 'aarch64']
  libm_sources += files('libm/api_vector.c')
endif

libm_objects = []
foreach name, unit : libm_units
  target = lane_targets[name]
  libm_objects += static_library(
    'libm_' + name,
    unit,
    c_args: target['args'] + dropin_args,
    cpp_args: target['args'],
    include_directories: private_include,
    dependencies: [sleef_headers, target['dependencies']],
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ).extract_all_objects(recursive: false)
endforeach

libm_dropin = shared_library(
  'samebits-libm',
  libm_sources,
  objects: libm_objects,
  c_args: libm_args,
  link_with: samebits_static,
  # Its copy of the kernels stays private, and its own calls of exp and kin stay within it.
  link_args: ['-Wl,--exclude-libs,ALL', '-Wl,-Bsymbolic-functions'],
  link_language: 'c',
  dependencies: without_sleef_dep,
  gnu_symbol_visibility: 'hidden',
  kwargs: for_python ? {'name_suffix': 'so.0'} : {'soversion': 0, 'version': meson.project_version()},
  install: true,
  install_dir: dropin_dir,
)
