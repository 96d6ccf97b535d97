# What a wheel holds: the module, and SLEEF, which is packaged only as a shared library.
#
# The copy has a name of its own. Under SLEEF's, the loader would give it to whatever else in the
# process asks for SLEEF, such as a PyTorch that needs a later release.
patchelf = find_program('patchelf', required: false)
if not patchelf.found()
  error('patchelf is missing: install patchelf (Debian, Ubuntu, conda-forge or PyPI)')
endif

sleef_name = 'libsleef.so.' + sleef_dep.version().split('.')[0]
own_name = 'libsleef-samebits.so'
sleef_file = sleef_dep.get_variable(pkgconfig: 'libdir', default_value: '') / sleef_name
if not fs.is_file(sleef_file)
  sleef_file = run_command(cc.cmd_array(), '-print-file-name=' + sleef_name, check: true).stdout().strip()
endif
if not fs.is_file(sleef_file)
  error(sleef_name, 'is missing: install libsleef-dev (Debian, Ubuntu) or sleef (conda-forge)')
endif

package_dir = python.get_install_dir(subdir: 'samebits')
custom_target(
  input: sleef_file,
  output: own_name,
  command: [patchelf, '--set-soname', own_name, '--output', '@OUTPUT@', '@INPUT@'],
  install: true,
  install_dir: package_dir,
  install_tag: 'runtime',
)
# One change a run: some releases of patchelf spoil a file when they make two.
renamed = custom_target(
  input: core_module,
  output: 'renamed.so',
  command: [patchelf, '--replace-needed', sleef_name, own_name, '--output', '@OUTPUT@', '@INPUT@'],
)
custom_target(
  input: renamed,
  output: fs.name(core_module.full_path()),
  command: [patchelf, '--set-rpath', '$ORIGIN', '--output', '@OUTPUT@', '@INPUT@'],
  install: true,
  install_dir: package_dir,
  install_tag: 'runtime',
)

# Debian's notice for Highway refers to the Apache licence's text.
licences = {
  'SLEEF': '/usr/share/doc/libsleef-dev/copyright',
  'HIGHWAY': '/usr/share/doc/libhwy-dev/copyright',
  'XXHASH': '/usr/share/doc/libxxhash-dev/copyright',
  'APACHE-2.0': '/usr/share/common-licenses/Apache-2.0',
}
foreach name, file : licences
  if fs.is_file(file)
    install_data(file, rename: name + '-LICENSE', install_dir: package_dir / 'licenses', install_tag: 'runtime')
  else
    warning(file, 'is missing, so this build lacks a licence that it needs before it is passed on')
  endif
endforeach
