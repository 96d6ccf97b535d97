# It lies beside the drop-ins in a build directory too.
python_startup = fs.copyfile(
  'sitecustomize.py',
  install: true,
  install_dir: dropin_dir / 'samebits-python',
  install_tag: 'runtime',
)
