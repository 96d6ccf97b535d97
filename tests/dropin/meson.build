# These are linked with the drop-in, ahead of libm.
dropin_dep = declare_dependency(
  link_with: [libm_dropin, libm_loops],
  compile_args: ['-D_GNU_SOURCE', '-fno-builtin'],
  dependencies: [samebits_dep, dependency('dl')],
)
foreach name : ['libm', 'complex']
  test(
    'dropin_' + name,
    executable(
      'test_' + name,
      'test_' + name + '.c',
      dependencies: [dropin_dep, test_support_dep, verifier_dep],
      override_options: 'b_asneeded=false',
    ),
    suite: 'dropin',
    timeout: 300,
  )
endforeach

everywhere = executable('test_everywhere', 'test_everywhere.c', dependencies: [dropin_dep, plain_support_dep])
test('dropin_everywhere', everywhere, suite: ['dropin', 'emulated'], timeout: 300)
test('dropin_many_inputs', everywhere, args: '10000', suite: 'dropin', timeout: 300)
test('dropin_scalar_target', everywhere, args: '1000', env: {'SAMEBITS_TARGET': 'scalar'}, suite: 'dropin')
test('dropin_very_many_inputs', everywhere, args: '500000', suite: 'long', timeout: 1800)

# A sanitizer's runtime would have to be preloaded first.
if get_option('b_sanitize') == 'none' and not meson.is_cross_build()
  foreach name : ['programs', 'run', 'check', 'blas']
    test(
      'dropin_' + name,
      python3,
      args: ['-B', files('test_' + name + '.py')],
      env: {'SAMEBITS_COMMAND': samebits_command.full_path(), 'SAMEBITS_DROPIN': libm_dropin.full_path()},
      depends: [samebits_command, samebits_shared, libm_dropin, blas_dropin, blas_alternative, lapack_dropin, python_startup],
      suite: 'dropin',
      timeout: 300,
    )
  endforeach
endif
