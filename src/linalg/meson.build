library_sources += files('blocks.c', 'gemm.c', 'plan.c', 'share.c')
lane_units += ['src/linalg/f32.c', 'src/linalg/f64.c']
