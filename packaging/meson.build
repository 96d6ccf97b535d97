# What other builds use to find an installed samebits: a pkg-config file and a CMake package.
import('pkgconfig').generate(
  name: 'samebits',
  description: 'CPU math kernels with the same bits at every length, layout and instruction set',
  libraries: ['-L${libdir}', '-lsamebits'],
  libraries_private: ['-lm', '-pthread'],
  requires_private: sleef_dep,
)

import('pkgconfig').generate(
  name: 'samebits-sweep',
  description: 'Checks that a kernel gives the same bits at every length and in every layout',
  libraries: ['-L${libdir}', '-lsamebits-sweep'],
  requires: 'samebits',
)
import('pkgconfig').generate(
  name: 'samebits-libm',
  description: 'Correctly rounded functions in place of those of libm and libmvec',
  libraries: ['-L${libdir}', '-lsamebits-libm', '-lm'],
)
import('pkgconfig').generate(
  name: 'samebits-blas',
  description: 'BLAS and CBLAS with the same bits on every CPU and any number of threads',
  libraries: ['-L${libdir}', '-lsamebits-blas'],
)
if lapack_build != ''
  import('pkgconfig').generate(
    name: 'samebits-lapack',
    description: 'LAPACK on the BLAS of samebits: ' + lapack_build,
    libraries: ['-L${libdir}', '-lsamebits-lapack'],
    requires: 'samebits-blas',
  )
endif

cmake_values = {
  'VERSION': meson.project_version(),
  'LIBDIR': get_option('prefix') / get_option('libdir'),
  'INCLUDEDIR': get_option('prefix') / get_option('includedir'),
  'SHARED': fs.name(samebits_shared.full_path()),
  'LIBM': fs.name(libm_dropin.full_path()),
  'BLAS': fs.name(blas_dropin.full_path()),
  'LAPACK': lapack_build != '' ? fs.name(lapack_dropin.full_path()) : '',
  'STATIC': fs.name(samebits_static.full_path()),
  'SLEEF_LIBDIR': sleef_dep.get_variable(pkgconfig: 'libdir', default_value: ''),
  'POINTER_BYTES': cc.sizeof('void *'),
}
foreach file : ['samebits-config.cmake', 'samebits-config-version.cmake']
  configure_file(
    input: file + '.in',
    output: file,
    configuration: cmake_values,
    install_dir: get_option('libdir') / 'cmake/samebits',
  )
endforeach
