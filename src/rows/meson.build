library_sources += files(
  'arguments.c',
  'attention.c',
  'attention_tiles.c',
  'driver.c',
  'norm.c',
  'softmax.c',
  'stage.c',
  'workers.c',
)
foreach unit : ['attention_f32.c', 'norm_f32.c', 'softmax_f32.c', 'softmax_f64.c']
  lane_units += 'src/rows' / unit
endforeach
