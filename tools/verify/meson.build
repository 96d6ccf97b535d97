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

verifier_dep = declare_dependency(
  link_with: static_library(
    'verifier',
    'cases.c',
    'check.c',
    'check_f32.c',
    'judge.c',
    'plan.c',
    'proof.c',
    'records.c',
    'screen.c',
    c_args: verifier_args,
    dependencies: [oracle_dep, threads_dep],
  ),
  include_directories: include_directories('.'),
  compile_args: ['-D_GNU_SOURCE', data_folder_arg],
  dependencies: [oracle_dep, threads_dep],
)

samebits_verify = executable('samebits-verify', 'main.c', dependencies: [verifier_dep, samebits_dep])
