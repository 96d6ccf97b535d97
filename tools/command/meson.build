# The array kernels: see family.h.
family_sources = []
declarations = []
rows = []
foreach family : ['reduce', 'rows', 'linalg', 'blas', 'random', 'rnn', 'fft', 'layers', 'sincos']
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

# A wheel's command is far from the package's copy of SLEEF, and so does without.
command_deps = [blas_static_dep, for_python ? without_sleef_dep : samebits_static_dep, tools_common_dep, dependency('dl')]

# The way from the installed command to the drop-ins, so that the two can move together.
from_bindir = '../lib/samebits'
if not for_python
  from_bindir = run_command(
    python3,
    '-c', 'import os, sys; print(os.path.relpath(*sys.argv[1:]))',
    get_option('prefix') / dropin_dir,
    get_option('prefix') / get_option('bindir'),
    check: true,
  ).stdout().strip()
endif

command_library = static_library(
  'command',
  'arguments.c',
  'bench.c',
  'catalogue.c',
  'elementwise.c',
  'eval.c',
  'fingerprint.c',
  'foreign/bench.c',
  'foreign/call.c',
  'foreign/examine.c',
  'foreign/product.c',
  'foreign/signature.c',
  'foreign/sweep.c',
  'help.c',
  'info.c',
  'output.c',
  'probe.c',
  'programs/bindings.c',
  'programs/check.c',
  'programs/child.c',
  'programs/difference.c',
  'programs/dropins.c',
  'programs/executable.c',
  'programs/rerun.c',
  'programs/run.c',
  'programs/settings.c',
  'sweep.c',
  'trace/compare.c',
  'trace/diff.c',
  'trace/reader.c',
  'trace/report.c',
  'trace/source.c',
  'trace/trace.c',
  'twins.c',
  family_sources,
  c_args: ['-DDROPINS_FROM_BINDIR="@0@"'.format(from_bindir), '-DLAPACK_BUILD="@0@"'.format(lapack_build)],
  link_with: [samebits_sweep_static, trace_format, libm_loops],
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
