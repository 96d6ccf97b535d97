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

python.extension_module(
  '_core',
  'src/accumulator.c',
  'src/arrays.c',
  'src/binding.c',
  'src/module.c',
  'src/random.c',
  'src/rnn.c',
  'src/tensors.c',
  'src/ufuncs.c',
  c_args: ['-isystem', numpy_headers.stdout().strip()],
  # The library's symbols stay private, so that another copy in the process is not disturbed.
  link_args: cc.get_supported_link_arguments('-Wl,-rpath,$ORIGIN', '-Wl,--exclude-libs,ALL'),
  dependencies: [samebits_static_dep, python_headers],
  install: true,
  subdir: 'samebits',
)

# SLEEF is packaged only as a shared library, so the wheel carries a copy beside the module.
sleef_name = 'libsleef.so.' + sleef_dep.version().split('.')[0]
sleef_places = [
  sleef_dep.get_variable(pkgconfig: 'libdir', default_value: '') / sleef_name,
  run_command(cc.cmd_array(), '-print-file-name=' + sleef_name, check: false).stdout().strip(),
]
carried = false
foreach place : sleef_places
  if not carried and fs.is_absolute(place) and fs.is_file(place)
    configure_file(
      input: place,
      output: sleef_name,
      copy: true,
      install_dir: python.get_install_dir(subdir: 'samebits'),
    )
    carried = true
  endif
endforeach
if not carried
  warning(sleef_name, 'was not found, so the package will need SLEEF installed where it runs')
endif

install_subdir('samebits', install_dir: python.get_install_dir(), exclude_directories: ['__pycache__', 'torch/__pycache__', 'testing/__pycache__'])
