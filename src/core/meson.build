library_sources += files('about.c', 'arguments.c', 'cpu.c', 'formats.c', 'status.c', 'target.c')
