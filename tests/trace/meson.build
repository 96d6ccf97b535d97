test(
  'trace_digest',
  executable(
    'test_digest',
    'test_digest.c',
    '../../tools/trace/arrays.c',
    link_with: trace_format,
    dependencies: [test_support_dep, trace_options['dependencies']],
  ),
  suite: 'trace',
)

# A sanitizer's runtime would have to be preloaded first.
if get_option('b_sanitize') == 'none' and not meson.is_cross_build()
  foreach name : ['programs', 'files', 'blas']
    test(
      'trace_' + name,
      python3,
      args: ['-B', files('test_' + name + '.py')],
      env: {
        'SAMEBITS_COMMAND': samebits_command.full_path(),
        'SAMEBITS_DROPIN': libm_dropin.full_path(),
        'PYTHONPATH': meson.current_source_dir() / '../dropin',
      },
      depends: [samebits_command, trace_library, libm_dropin, blas_dropin, lapack_dropin, python_startup],
      suite: 'trace',
      timeout: 300,
    )
  endforeach
endif
