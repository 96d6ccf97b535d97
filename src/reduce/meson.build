library_sources += files(
  'accumulator.c',
  'exact.c',
  'exact_line.c',
  'exact_result.c',
  'extremes.c',
  'lines.c',
  'reduce.c',
  'row.c',
  'saved.c',
  'scan.c',
  'sums.c',
  'view.c',
)
foreach unit : ['decision', 'exact', 'extreme', 'narrow', 'scan', 'wide']
  lane_units += 'src/reduce' / unit + '_unit.c'
endforeach
