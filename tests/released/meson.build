# A folder for each release, as record.sh wrote it. See docs/compatibility.md.
foreach release : ['0.1.0']
  # Only the libraries of these: their include paths would bring in today's headers.
  libraries = []
  foreach dependency : [samebits_sweep_dep, plain_support_dep]
    libraries += dependency.partial_dependency(links: true, link_args: true)
  endforeach

  test(
    'released program ' + release,
    executable(
      'test_program_' + release.underscorify(),
      'test_program.c',
      include_directories: include_directories(release, release / 'include'),
      dependencies: libraries,
    ),
    suite: 'emulated',
  )

  folder = meson.current_source_dir() / release
  test(
    'released headers ' + release,
    find_program('python3'),
    args: [files('test_headers.py'), folder, cc.cmd_array()],
    timeout: 120,
  )
  test(
    'released fingerprint ' + release,
    find_program('python3'),
    args: [files('test_fingerprint.py'), folder, samebits_command],
    timeout: 120,
  )
endforeach
