mpirun = find_program('mpirun.sh')
foreach name, library : samebits_mpi_libraries
  program = executable(
    'test_allreduce_' + name,
    'test_allreduce.c',
    dependencies: [samebits_mpi_deps[name], m_dep],
  )
  foreach ranks : ['1', '2', '3', '4']
    test(
      '@0@-@1@'.format(name, ranks),
      mpirun,
      args: [name, ranks, program, ranks],
      env: {'ASAN_OPTIONS': 'detect_leaks=0'}, # MPI never frees its own memory
      suite: 'mpi',
      # MPICH's ranks spin as they wait, so they are slow wherever they outnumber the cores.
      is_parallel: false,
      timeout: 300,
    )
  endforeach
  if tests_fortran
    sources = files('../../fortran/samebits_mpi.f90', 'test_module.f90')
    test(
      name + '-fortran',
      run_fortran,
      args: [name, fortran_module, sources, library, samebits_shared],
      suite: 'mpi',
      is_parallel: false,
      timeout: 300,
    )
  endif
endforeach
