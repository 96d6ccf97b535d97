library_sources += files(
  'arithmetic.c',
  'constants.c',
  'erf.c',
  'exp_log.c',
  'last_stage_f64.c',
  'roots.c',
  'series.c',
  'trigonometric.c',
)
