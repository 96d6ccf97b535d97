library_sources += files('about.c', 'cpu.c', 'formats.c', 'status.c', 'target.c')
