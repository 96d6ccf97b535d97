# libFuzzer programs, for `./dev verify fuzz`. The library must have been built with the same
# -fsanitize=fuzzer-no-link, so that its parsers report their coverage.
if '-fsanitize=fuzzer-no-link' in get_option('c_args')
  foreach name : ['accumulator', 'stream', 'trace', 'values']
    executable(
      'fuzz-' + name,
      name + '.c',
      link_args: '-fsanitize=fuzzer',
      link_language: 'cpp',
      dependencies: [samebits_static_dep, {'trace': command_dep, 'values': values_parser_dep}.get(name, [])],
      build_by_default: false,
    )
  endforeach
endif
