samebits_sweep_static = static_library(
  'samebits-sweep',
  'api.c',
  'cause.c',
  'isolate.c',
  'plan.c',
  'pool.c',
  'report.c',
  'trial.c',
  include_directories: private_include,
  dependencies: tools_common_dep,
  gnu_symbol_visibility: 'hidden',
  pic: true,
  install: not for_python,
)
if for_python
  subdir_done()
endif

samebits_sweep_shared = shared_library(
  'samebits-sweep',
  link_whole: samebits_sweep_static,
  dependencies: samebits_dep,
  link_language: 'c',
  version: meson.project_version(),
  soversion: 0,
  install: true,
  install_rpath: '$ORIGIN',
)
samebits_sweep_dep = declare_dependency(link_with: samebits_sweep_shared, dependencies: samebits_dep)
meson.override_dependency('samebits-sweep', samebits_sweep_dep)
