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

libm_objects += static_library(
  'libm_names',
  files('libm/api.c', 'libm/api_complex.c', 'libm/exact.c', 'libm/faults.c'),
  c_args: libm_args,
  dependencies: without_sleef_dep,
  gnu_symbol_visibility: 'hidden',
  pic: true,
).extract_all_objects(recursive: false)

# Each holds a private copy of what it needs of the library.
private_copy = '-Wl,--exclude-libs,ALL'
dropin_options = {'link_language': 'c', 'gnu_symbol_visibility': 'hidden', 'install': true}
installed_dropin = dropin_options + {'install_dir': dropin_dir}
installed_dropin += for_python ? {'name_suffix': 'so.0'} : {'soversion': 0, 'version': meson.project_version()}

libm_dropin = shared_library(
  'samebits-libm',
  objects: libm_objects,
  # Its own calls of exp and kin stay within it.
  link_args: [private_copy, '-Wl,-Bsymbolic-functions'],
  dependencies: without_sleef_dep,
  kwargs: installed_dropin,
)

subdir('samebits-python')

# ---- BLAS ----

python3 = find_program('python3')
blas_names = custom_target(
  input: 'blas/names.py',
  output: ['blas_names.c', 'blas_names.h'],
  command: [python3, '@INPUT@', '@OUTPUT@'],
)
blas_objects = objects['blas'] + static_library(
  'blas_names',
  blas_names,
  'blas/entry.c',
  include_directories: private_include,
  gnu_symbol_visibility: 'hidden',
  pic: true,
).extract_all_objects(recursive: false)
# For programs of our own, which have the library already: #include "src/dropin/blas_names.h".
blas_static_dep = declare_dependency(
  link_with: static_library('blas_static', objects: blas_objects, link_language: 'c'),
  sources: blas_names[1],
  include_directories: private_include,
  dependencies: dependency('dl'),
)

blas_parts = {
  'sources': 'blas/settings.c',
  'objects': blas_objects,
  'link_args': private_copy,
  'dependencies': [without_sleef_dep, dependency('dl')],
}
blas_dropin = shared_library('samebits-blas', kwargs: installed_dropin + blas_parts)
if not for_python
  blas_alternative = shared_library(
    'blas',
    soversion: 3,
    install_dir: dropin_dir / 'samebits',
    kwargs: dropin_options + blas_parts,
  )
endif

# ---- LAPACK ----

lapack_archive = get_option('lapack')
if lapack_archive == 'auto'
  lapack_archive = run_command(cc.cmd_array(), '-print-file-name=liblapack_pic.a', check: true).stdout().strip()
  if not fs.is_absolute(lapack_archive)
    warning('liblapack_pic.a was not found, so LAPACK will not be covered: install liblapack-dev (Debian, Ubuntu)')
    lapack_archive = 'none'
  endif
elif lapack_archive != 'none' and not (fs.is_absolute(lapack_archive) and fs.is_file(lapack_archive))
  error('-Dlapack takes auto, none or the full path of an archive, not', lapack_archive)
endif

lapack_dropin = []
lapack_build = ''
if lapack_archive != 'none'
  netlib = dependency('lapack-netlib', required: false)
  lapack_build = '@0@, archive @1@'.format(
    netlib.found() and get_option('lapack') == 'auto' ? 'Netlib ' + netlib.version() : 'Netlib',
    fs.hash(lapack_archive, 'sha256').substring(0, 16),
  )
  lapack_scripts = custom_target(
    input: ['lapack/names.py', lapack_archive],
    output: ['lapack_names.ld', 'lapack_exports.ld'],
    command: [python3, '@INPUT0@', find_program('nm'), '@INPUT1@', '@OUTPUT@'],
  )
  lapack_dropin = shared_library(
    'samebits-lapack',
    'lapack/runtime.c',
    'lapack/wide.c',
    'lapack/widths.c',
    # Its log, cabs and kin are ours, whichever libm the program has.
    objects: libm_objects,
    link_with: blas_dropin,
    link_args: [
      lapack_scripts[0].full_path(),
      '-Wl,--version-script=' + lapack_scripts[1].full_path(),
    ],
    link_depends: lapack_scripts.to_list(),
    dependencies: [without_sleef_dep, declare_dependency(link_args: lapack_archive)],
    install_rpath: '$ORIGIN',
    kwargs: installed_dropin,
  )

  # Its licence goes wherever its code does.
  lapack_licence = fs.parent(lapack_archive) / 'LICENSE'
  if not fs.is_file(lapack_licence)
    lapack_licence = '/usr/share/doc/liblapack-dev/copyright'
  endif
  if fs.is_file(lapack_licence)
    install_data(
      lapack_licence,
      rename: 'LAPACK-LICENSE',
      install_dir: for_python ? dropin_dir : dropin_dir / 'samebits',
      install_tag: 'runtime',
    )
  else
    warning('no licence was found for', lapack_archive + '; to pass this build on, put one beside it as LICENSE')
  endif
endif
