library_sources += files('pool.c', 'threads.c')
