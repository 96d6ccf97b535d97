# Other libraries' ABIs. A wheel keeps them in a folder of its own under the environment's lib.
dropin_dir = for_python ? get_option('datadir') / 'lib/samebits' : get_option('libdir')

sleef_headers = sleef_dep.partial_dependency(compile_args: true, includes: true)
without_sleef_dep = declare_dependency(
  link_with: static_library(
    'without_sleef',
    'without_sleef.c',
    objects: library_objects,
    include_directories: private_include,
    pic: true,
  ),
  include_directories: private_include,
  dependencies: [sleef_headers, m_dep, threads_dep],
)

# Optimised even in a debug build, where a square root would be a call to our own sqrt.
dropin_args = ['-O2', '-fno-math-errno']
# The lane units include every kernel, and use only those that C has.
unit_args = dropin_args + '-Wno-unused-function'
# Outside a loop, gcc 12 would build each integer constant from a general register, in three steps.
register_args = cxx.get_supported_arguments('-mtune-ctrl=^inter_unit_moves_to_vec')
libm_args = dropin_args
register_unit = configure_file(
  input: lane_unit_template,
  output: 'register_lanes.cc',
  configuration: {'UNIT': 'src/dropin/libm/register_lanes.c'},
)
# The variant and the lanes of each build of a lane unit.
libm_units = [['scalar_fma' in lane_targets ? 'scalar_fma' : 'scalar', 1]]
foreach unit : [['avx2', 2], ['avx2', 4], ['avx2', 8], ['neon', 2]]
  if unit[0] in lane_targets
    libm_args += '-DSBI_HAS_REGISTER_UNIT'
    libm_units += [unit]
  endif
endforeach

libm_objects = []
foreach unit : libm_units
  target = lane_targets[unit[0]]
  libm_objects += static_library(
    'libm_@0@'.format(unit[1]),
    unit[1] == 1 ? 'libm/scalar_lanes.c' : register_unit,
    c_args: target['args'] + unit_args,
    cpp_args: target['args'] + unit_args + register_args + '-DREGISTER_LANES=@0@'.format(unit[1]),
    include_directories: private_include,
    dependencies: [sleef_headers, target['dependencies']],
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ).extract_all_objects(recursive: false)
endforeach

# The vector ABI's letters, and the flags under which a compiler passes arguments as each says.
vector_abis = {'n': ['-DSBI_ABI_n']}
if host_machine.cpu_family() == 'x86_64'
  vector_abis = {}
  foreach letter, flag : {'b': '-msse2', 'c': '-mavx', 'd': '-mavx2', 'e': '-mavx512f'}
    vector_abis += {letter: ['-DSBI_ABI_' + letter, flag]}
  endforeach
endif
foreach letter, args : vector_abis
  libm_objects += static_library(
    'libmvec_' + letter,
    'libm/api_vector.c',
    c_args: libm_args + args,
    include_directories: private_include,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ).extract_all_objects(recursive: false)
endforeach

libm_dropin = shared_library(
  'samebits-libm',
  files('libm/api.c', 'libm/api_complex.c', 'libm/exact.c', 'libm/faults.c'),
  objects: libm_objects,
  c_args: libm_args,
  # Its copy of the kernels stays private, and its own calls of exp and kin stay within it.
  link_args: ['-Wl,--exclude-libs,ALL', '-Wl,-Bsymbolic-functions'],
  link_language: 'c',
  dependencies: without_sleef_dep,
  gnu_symbol_visibility: 'hidden',
  kwargs: for_python ? {'name_suffix': 'so.0'} : {'soversion': 0, 'version': meson.project_version()},
  install: true,
  install_dir: dropin_dir,
)
