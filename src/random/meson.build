library_sources += files(
  'discrete.c',
  'draw.c',
  'dropout.c',
  'parameters.c',
  'real.c',
  'stream.c',
  'truncated.c',
)
foreach unit : ['philox_lanes.c', 'f32_lanes.c', 'f64_lanes.c', 'mask_lanes.c']
  lane_units += 'src/random' / unit
endforeach
