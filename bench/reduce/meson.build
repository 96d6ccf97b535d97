# The vector peer is compiled with the library's own flags for each target.
reduce_peers = []
reduce_peer_args = []
foreach name : ['avx2', 'avx512', 'neon']
  if name in lane_targets
    reduce_peer_args += '-DHAVE_' + name.to_upper()
    reduce_peers += static_library(
      'reduce_peer_' + name,
      'vector_loop.cc',
      cpp_args: [simd_flags[name], '-DVECTOR_LOOP=vector_loop_' + name],
      dependencies: [bench_dep, lane_targets[name]['dependencies']],
      build_by_default: false,
    )
  endif
endforeach

executable(
  'bench-reduce',
  'hard_data.c',
  'main.c',
  'scalar_loop.cc',
  'shapes.c',
  'work.c',
  c_args: reduce_peer_args,
  link_with: reduce_peers,
  dependencies: bench_dep,
  build_by_default: false,
)
