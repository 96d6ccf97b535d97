test(
  'layers',
  executable('test_layers', 'test_convolution.c', dependencies: [samebits_dep, test_support_dep]),
  timeout: 300,
)
