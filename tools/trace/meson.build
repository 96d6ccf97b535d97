# The library that `samebits trace` preloads. The command shares format.c with it.
xxhash_dep = dependency('libxxhash', version: '>=0.8', required: false)
if not xxhash_dep.found() and not cc.has_header('xxhash.h')
  error('xxHash 0.8 or later was not found: install libxxhash-dev (Debian, Ubuntu) or xxhash (conda-forge)')
endif
trace_options = {
  'include_directories': private_include,
  'dependencies': [tools_common_dep, xxhash_dep.partial_dependency(compile_args: true, includes: true)],
  'gnu_symbol_visibility': 'hidden',
  'pic': true,
}
trace_format = static_library('trace_format', 'format.c', kwargs: trace_options)

trace_names = custom_target(
  input: 'names.py',
  output: ['libm_names.c', 'vector_names.c', 'blas_names.c'],
  command: [python3, '-B', '@INPUT@', meson.project_source_root() / 'src/dropin', '@OUTPUT@'],
  depend_files: files('../../src/dropin/libm/functions.h', '../../src/dropin/blas/names.py'),
)
# Thousands of small functions, none of which gains from more.
names_args = ['-O1', '-fno-builtin']
trace_parts = [
  static_library('trace_names', trace_names[0], trace_names[2], c_args: names_args, kwargs: trace_options),
]
foreach letter, args : vector_abis
  trace_parts += static_library('trace_' + letter, trace_names[1], c_args: names_args + args, kwargs: trace_options)
endforeach

trace_library = shared_library(
  'samebits-trace',
  'arrays.c',
  'blas.c',
  'blas_operands.c',
  'blas_save.c',
  'machine.c',
  'record.c',
  'scalars.c',
  'sites.c',
  c_args: '-Wno-missing-field-initializers',
  link_whole: trace_parts + trace_format,
  include_directories: private_include,
  dependencies: [trace_options['dependencies'], threads_dep, dependency('dl')],
  kwargs: installed_dropin,
)
