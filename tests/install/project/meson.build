project('user', 'c')

executable('user', 'main.c', dependencies: dependency('samebits', allow_fallback: true))
