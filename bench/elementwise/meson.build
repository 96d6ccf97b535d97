if not is_variable('oracle_dep')
  subdir_done()
endif

# The vector peers are compiled with the library's own flags for each target, and may fuse.
peer_libraries = []
peer_args = []
foreach name : ['avx2', 'avx512', 'neon']
  if name in lane_targets
    peer_args += '-DHAVE_' + name.to_upper()
    peer_libraries += static_library(
      'peers_' + name,
      'vector_loops.cc',
      cpp_args: [simd_flags[name], '-ffp-contract=fast', '-DVECTOR_LOOP=vector_loop_' + name],
      dependencies: [bench_dep, lane_targets[name]['dependencies']],
      build_by_default: false,
    )
  endif
endforeach

# XNNPACK changed the signatures of its operators in 2023; this peer needs the earlier ones.
xnnpack_dep = cc.find_library('XNNPACK', has_headers: 'xnnpack.h', required: false)
if xnnpack_dep.found() and cc.links(
  '''#include <xnnpack.h>
     int main(void) { return xnn_setup_sigmoid_nc_f32(0, 0, 0, 0, 0); }''',
  dependencies: xnnpack_dep,
  name: 'XNNPACK operators',
)
  peer_args += '-DHAVE_XNNPACK'
endif

executable(
  'bench-elementwise',
  files(
    'accuracy.c',
    'calls.c',
    'main.c',
    'mkl.c',
    'peers.c',
    'scalar_loops.cc',
    'shapes.c',
    'targets.c',
    'workload.c',
    'xnnpack.c',
  ),
  c_args: peer_args,
  link_with: peer_libraries,
  dependencies: [bench_dep, oracle_dep, xnnpack_dep, dependency('dl')],
  build_by_default: false,
)
