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
