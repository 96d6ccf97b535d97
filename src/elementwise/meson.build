library_sources += files('kernel.c', 'map.c', 'refine.c')
foreach unit : ['f32.c', 'f32_fast.c', 'f64.c', 'f64_fast.c', 'convert.c']
  lane_units += 'src/elementwise' / unit
endforeach
