# MPIs differ in their ABI, so each gets a library of its own, named after it.
mpi_names = get_option('mpi')
mpi_required = mpi_names != ['auto']
if mpi_names == ['none'] or (mpi_names == ['auto'] and meson.is_cross_build())
  mpi_names = []
elif mpi_names == ['auto']
  mpi_names = ['openmpi', 'mpich']
endif

mpi_include = include_directories('include')
samebits_mpi_libraries = {}
samebits_mpi_deps = {}
foreach name : mpi_names
  module = name == 'openmpi' ? 'ompi-c' : name
  mpi = dependency(module, method: 'pkg-config', include_type: 'system', required: mpi_required)
  if not mpi.found()
    continue
  endif
  samebits_mpi = shared_library(
    'samebits-' + name,
    files('../src/frame/check.c', 'accumulators.c', 'api.c', 'terms.c'),
    include_directories: [private_include, mpi_include],
    dependencies: [samebits_dep, mpi],
    gnu_symbol_visibility: 'hidden',
    version: meson.project_version(),
    soversion: 0,
    install: true,
    install_rpath: '$ORIGIN',
  )
  samebits_mpi_libraries += {name: samebits_mpi}
  samebits_mpi_deps += {
    name: declare_dependency(
      link_with: samebits_mpi,
      include_directories: mpi_include,
      dependencies: [samebits_dep, mpi],
    ),
  }
  meson.override_dependency('samebits-' + name, samebits_mpi_deps[name])
  import('pkgconfig').generate(
    name: 'samebits-' + name,
    description: 'Exact sums, dots and moments over the ranks of ' + name,
    libraries: ['-L${libdir}', '-lsamebits-' + name],
    requires: ['samebits', module],
  )
endforeach

if samebits_mpi_deps.keys() != []
  install_headers('include/samebits/mpi.h', '../fortran/samebits_mpi.f90', subdir: 'samebits')
endif
