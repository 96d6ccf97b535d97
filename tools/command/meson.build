# The array kernels: see family.h.
family_sources = []
declarations = []
rows = []
foreach family : ['reduce', 'rows', 'linalg', 'random', 'rnn']
  family_sources += files('families' / family + '.c')
  declarations += 'extern const array_kernel @0@_family[];'.format(family)
  rows += '{"@0@", @0@_family},'.format(family)
endforeach
configure_file(
  input: 'families.h.in',
  output: 'families.h',
  configuration: {'DECLARATIONS': '\n'.join(declarations), 'ROWS': ' '.join(rows)},
)

# The values parser alone, for tests and fuzzers: #include "command/values.h".
values_parser_dep = declare_dependency(
  sources: files('text.c', 'value.c', 'values.c'),
  dependencies: [tools_common_dep, m_dep],
)

command_deps = [samebits_static_dep, tools_common_dep, dependency('dl')]
command_library = static_library(
  'command',
  'arguments.c',
  'bench.c',
  'catalogue.c',
  'elementwise.c',
  'eval.c',
  'fingerprint.c',
  'foreign.c',
  'help.c',
  'info.c',
  'output.c',
  'probe.c',
  'sweep.c',
  'twins.c',
  family_sources,
  link_with: samebits_sweep_static,
  dependencies: [command_deps, values_parser_dep],
)
command_dep = declare_dependency(link_with: command_library, dependencies: command_deps)

# Linked statically, so that it runs from any prefix.
samebits_command = executable(
  'samebits',
  'main.c',
  dependencies: command_dep,
  # Clang's sanitizers need their C++ runtime for the library's SIMD objects.
  link_language: get_option('b_sanitize') == 'none' ? 'c' : 'cpp',
  install: true,
)
