# A project that prints what it was built with.
project('probe', 'c')

header = meson.get_compiler('c').has_header('optional/header.h')
module = dependency('optional-module', method: 'pkg-config', required: false)
configure_file(
  output: 'config.h',
  configuration: {
    'HAVE_HEADER': header.to_int(),
    'MODULE': module.found() ? module.version() : 0,
    'OPTION': get_option('number'),
  },
)
executable('probe', 'probe.c', 'bystander.c')
