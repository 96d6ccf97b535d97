test(
  'convolution',
  executable('test_convolution', 'test_convolution.c', dependencies: [samebits_dep, test_support_dep]),
  timeout: 300,
)
