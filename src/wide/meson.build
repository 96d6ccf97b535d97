library_sources += files(
  'arithmetic.c',
  'constants.c',
  'erf.c',
  'exp_log.c',
  'roots.c',
  'series.c',
  'trigonometric.c',
)
