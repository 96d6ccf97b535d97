mpfr_dep = dependency('mpfr', version: '>=4.0', required: get_option('tests'), disabler: true)

oracle_include = include_directories('oracle', '../..')
oracle_dep = declare_dependency(
  link_with: static_library(
    'oracle',
    'oracle/functions.c',
    'oracle/oracle.c',
    include_directories: [public_include, oracle_include],
    dependencies: [mpfr_dep, m_dep],
  ),
  include_directories: [public_include, oracle_include],
  dependencies: [mpfr_dep, m_dep],
)

# The screening loops want the widest vectors here. The verifier is never installed.
verifier_args = ['-D_GNU_SOURCE', '-O3', '-fno-trapping-math', '-fno-math-errno']
if not meson.is_cross_build()
  verifier_args += cc.get_supported_arguments('-march=native')
endif
data_folder_arg = '-DDATA_FOLDER="@0@"'.format(meson.project_source_root() / 'tests/data')

# The script looks at each build, and leaves its output alone if nothing has changed.
source_hashes = custom_target(
  'source_hashes',
  output: 'source_hashes.c',
  command: [find_program('python3'), files('source_hashes.py'), '@OUTPUT@'],
  build_always_stale: true,
)

verifier_dep = declare_dependency(
  link_with: static_library(
    'verifier',
    'cases.c',
    'check.c',
    'check_f32.c',
    'check_f64.c',
    'doubles.c',
    'judge.c',
    'neighbours.c',
    'plan.c',
    'proof.c',
    'records.c',
    'screen.c',
    source_hashes,
    c_args: verifier_args,
    dependencies: [oracle_dep, threads_dep],
  ),
  include_directories: include_directories('.'),
  compile_args: ['-D_GNU_SOURCE', data_folder_arg],
  dependencies: [oracle_dep, threads_dep],
)

# Linked statically, so that the code that it proves is that of the source hashes in it.
samebits_verify = executable(
  'samebits-verify',
  'main.c',
  dependencies: [verifier_dep, samebits_static_dep],
)
