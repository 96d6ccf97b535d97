# The Python package. The C library is linked into its extension module.
python = import('python').find_installation(pure: false)
python_headers = python.dependency(required: false, include_type: 'system')
if not python_headers.found()
  error('Python.h is missing: install python3-dev (Debian, Ubuntu)')
endif
numpy_headers = run_command(python, '-c', 'import numpy; print(numpy.get_include())', check: false)
if numpy_headers.returncode() != 0
  error('NumPy is missing: pip install numpy')
endif

core_module = python.extension_module(
  '_core',
  'src/accumulator.c',
  'src/arrays.c',
  'src/attention.c',
  'src/batches.c',
  'src/binding.c',
  'src/calls.c',
  'src/fft.c',
  'src/gather.c',
  'src/hot.c',
  'src/hot_operators.c',
  'src/indexed.c',
  'src/layers.c',
  'src/marshal.c',
  'src/module.c',
  'src/numpy/complex.c',
  'src/numpy/extremes.c',
  'src/numpy/hooks.c',
  'src/numpy/products.c',
  'src/numpy/real.c',
  'src/numpy/watch.c',
  'src/random.c',
  'src/reductions.c',
  'src/rnn.c',
  'src/tensors.c',
  'src/ufuncs.c',
  c_args: ['-fno-strict-aliasing', '-isystem', numpy_headers.stdout().strip()],
  # The library's symbols stay private, so that another copy in the process is not disturbed.
  link_args: private_copy,
  # Ahead of the system's libm, so that cexp and its kin are ours.
  link_whole: static_library('own_libm', objects: libm_objects, link_language: 'c'),
  dependencies: [blas_static_dep, samebits_static_dep, python_headers],
)
subdir('bundle')

# Work in the source folder leaves modules and caches there, which a wheel must not take.
strays = run_command(
  python,
  '-c', 'import glob, sys; print(*glob.glob("*.so*", root_dir=sys.argv[1]))',
  meson.current_source_dir() / 'samebits',
  check: true,
).stdout().split()
install_subdir(
  'samebits',
  install_dir: python.get_install_dir(),
  exclude_files: strays + fs.name(core_module.full_path()),
  exclude_directories: ['__pycache__', 'dask/__pycache__', 'numpy/__pycache__', 'testing/__pycache__', 'torch/__pycache__'],
)
