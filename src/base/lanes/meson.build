# lane_targets maps each variant to build, from the plainest to the best, to the language, flags
# and dependencies with which a lane unit is compiled for it.
lane_unit_template = files('unit.cc.in')

c_lane_args = ['-fno-math-errno']
lane_targets = {
  'scalar': {'language': 'c', 'args': c_lane_args + '-DSBI_VARIANT=scalar', 'dependencies': []},
}

simd_flags = {}
if host_machine.cpu_family() == 'x86_64'
  # Software FMA is 100 times slower, so "scalar" has a second variant for CPUs with the instruction.
  lane_targets += {
    'scalar_fma': {
      'language': 'c',
      'args': c_lane_args + ['-DSBI_VARIANT=scalar_fma', '-mfma'],
      'dependencies': [],
    },
  }
  # The -march undoes one in CXXFLAGS, which would make Highway pick another target.
  avx2 = ['-march=x86-64', '-mavx2', '-mfma', '-mf16c', '-mbmi', '-mbmi2', '-DHWY_DISABLE_PCLMUL_AES']
  avx512 = avx2 + ['-mavx512f', '-mavx512cd', '-mavx512bw', '-mavx512dq', '-mavx512vl']
  simd_flags = {
    'avx2': avx2 + '-DSBI_HIGHWAY_TARGET=HWY_AVX2',
    'avx512': avx512 + '-DSBI_HIGHWAY_TARGET=HWY_AVX3',
  }
elif host_machine.cpu_family() == 'aarch64'
  # Highway's NEON target asks for the crypto extension; no lane operation uses it.
  simd_flags = {
    'neon': ['-march=armv8-a+crypto', '-DSBI_HIGHWAY_TARGET=HWY_NEON'],
    'sve': ['-march=armv8.2-a+crypto+sve', '-DSBI_HIGHWAY_TARGET=HWY_SVE'],
  }
endif

# Optimised and without assertions even in a debug build, which would else need libhwy and libstdc++.
shim_args = [
  '-O2',
  '-fno-exceptions',
  '-fno-rtti',
  '-fno-math-errno',
  '-DHWY_IS_DEBUG_BUILD=0',
  '-DHWY_COMPILE_ONLY_STATIC',
]
if cxx.get_id() == 'gcc'
  # Keeps the registers of a bundle interleaved, as they are written.
  shim_args += '-fno-tree-ter'
  if host_machine.cpu_family() == 'aarch64'
    # Else gcc starts so many loads early that a matrix product's tile no longer fits in registers.
    shim_args += '-fno-schedule-insns'
  endif
endif

wanted = get_option('targets')
highway_version = 'not used'
foreach name, flags : simd_flags
  if 'auto' not in wanted and name not in wanted
    continue
  endif
  highway = dependency('libhwy', version: '>=1.0.3', required: false, include_type: 'system')
  if not highway.found()
    error('Highway 1.0.3 or later is missing: install libhwy-dev (Debian, Ubuntu) or libhwy (conda-forge)')
  endif
  highway_version = highway.version()
  headers = highway.partial_dependency(compile_args: true, includes: true)
  args = shim_args + flags + ['-DSBI_VARIANT=' + name]
  probe = '''#include <hwy/detect_targets.h>
             #if HWY_STATIC_TARGET != SBI_HIGHWAY_TARGET
             #error
             #endif'''
  if cxx.compiles(probe, args: args, dependencies: headers, name: 'target ' + name)
    lane_targets += {name: {'language': 'cpp', 'args': args, 'dependencies': [headers]}}
  elif name in wanted or name in ['avx2', 'neon']
    error('this compiler and Highway cannot build', name + '; -Dtargets=scalar builds without SIMD')
  else
    warning('this compiler and Highway cannot build the target', name)
  endif
endforeach
foreach name : wanted
  if name != 'auto' and name not in lane_targets
    error('the target', name, 'does not exist on', host_machine.cpu_family())
  endif
endforeach
