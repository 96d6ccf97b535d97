# Suites: `long` is left out by default, `emulated` marks plain programs that also run under qemu,
# and `threads` also runs under ThreadSanitizer.
#
# Without Criterion or MPFR, as in a cross build, the dependencies below are disablers: targets that
# use them drop out, and the plain programs remain.
criterion_dep = dependency('criterion', required: get_option('tests'), disabler: true)

if not get_option('tests').disabled()
  add_test_setup('default', exclude_suites: 'long', is_default: true)
  add_test_setup('all')

  subdir('support')
  foreach topic : [
    'verify',
    'elementwise',
    'lanes',
    'frame',
    'command',
    'dropin',
    'trace',
    'sweep',
    'wide',
    'f64',
    'reduce',
    'rows',
    'linalg',
    'threads',
    'blas',
    'random',
    'rnn',
    'fft',
    'layers',
    'fortran',
    'mpi',
    'fuzz',
    'released',
    'docs',
  ]
    subdir(topic)
  endforeach
endif
