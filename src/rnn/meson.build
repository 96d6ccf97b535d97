library_sources += files('layer.c', 'plan.c', 'rnn.c')
lane_units += 'src/rnn/cells.c'
