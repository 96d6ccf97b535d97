project(
  'samebits',
  'c',
  'cpp',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: ['c_std=c11', 'cpp_std=c++17', 'buildtype=release', 'warning_level=2'],
)

fs = import('fs')
cc = meson.get_compiler('c')
cxx = meson.get_compiler('cpp')

foreach option : ['c_args', 'c_link_args', 'cpp_args', 'cpp_link_args']
  foreach flag : get_option(option)
    if flag in [
      '-Ofast',
      '-ffast-math',
      '-ffp-model=fast',
      '-funsafe-math-optimizations',
      '-fassociative-math',
      '-freciprocal-math',
      '-ffinite-math-only',
      '-fno-signed-zeros',
    ]
      error(flag, 'changes floating-point results, so samebits refuses it: remove it from', option)
    endif
  endforeach
endforeach

# Compilers would otherwise fuse a * b + c on some targets only.
add_project_arguments('-ffp-contract=off', language: ['c', 'cpp'])

m_dep = cc.find_library('m', required: false)
threads_dep = dependency('threads')
sleef_dep = dependency('sleef', version: '>=3.5', required: false)
if not sleef_dep.found()
  error(
    'SLEEF 3.5 or later was not found: install libsleef-dev (Debian, Ubuntu) or sleef (conda-forge),',
    'and pkg-config',
  )
endif

public_include = include_directories('include')
for_python = get_option('python')

subdir('src')
subdir('tools/common')
subdir('tools/sweep')
subdir('tools/trace')
subdir('tools/command')
if for_python
  subdir('python')
  subdir_done()
endif

install_subdir('include', install_dir: get_option('includedir'), strip_directory: true)
meson.override_dependency('samebits', samebits_dep)

subdir('packaging')
subdir('mpi')
subdir('fortran')
if not meson.is_subproject()
  foreach folder : ['examples', 'tools/verify', 'tests', 'bench']
    subdir(folder)
  endforeach
endif
