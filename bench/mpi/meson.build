# ./dev bench starts these on two ranks.
foreach name, dep : samebits_mpi_deps
  executable('bench-' + name, 'ranks.c', dependencies: [bench_dep, dep], build_by_default: false)
endforeach
