# The hard cases come from the tests' view of the first stage.
if is_variable('f64_stages_dep')
  executable(
    'bench-f64',
    'hard_cases.c',
    dependencies: [bench_dep, f64_stages_dep, verifier_dep],
    build_by_default: false,
  )
endif
