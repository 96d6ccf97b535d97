test(
  'verifier',
  executable(
    'test_verifier',
    'test_oracle.c',
    'test_verifier.c',
    dependencies: [test_support_dep, verifier_dep, samebits_dep],
  ),
  suite: 'verify',
  timeout: 120,
)

test(
  'verifier_neighbours',
  executable(
    'test_neighbours',
    'test_neighbours.c',
    link_args: '-Wl,--wrap=sbi_refine',
    dependencies: [test_support_dep, verifier_dep, samebits_static_dep],
  ),
  suite: 'verify',
  timeout: 300,
)

test(
  'verifier_command',
  find_program('python3'),
  args: [files('test_verifier_command.py'), samebits_verify],
  suite: 'verify',
  timeout: 300,
)

test(
  'source_hashes',
  find_program('python3'),
  args: files('test_source_hashes.py'),
  suite: 'verify',
  timeout: 120,
)
