# It lies beside the drop-ins in a build directory too.
install_data(
  configure_file(input: 'sitecustomize.py', output: 'sitecustomize.py', copy: true),
  install_dir: dropin_dir / 'samebits-python',
  install_tag: 'runtime',
)
