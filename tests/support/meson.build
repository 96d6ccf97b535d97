# Neither dependency links the library: add samebits_dep or samebits_static_dep beside it.
support_include = [public_include, include_directories('.', '../..')]

# Guard pages, caller modes and targets, for plain programs too.
plain_support_dep = declare_dependency(
  link_with: static_library(
    'plain_support',
    'fp_modes.c',
    'guarded.c',
    'targets.c',
    c_args: '-D_GNU_SOURCE',
    include_directories: support_include,
  ),
  include_directories: support_include,
  dependencies: m_dep,
)

# All that, with Criterion, the oracle and the bit assertions of support.h.
support_deps = [plain_support_dep, criterion_dep, oracle_dep]
test_support_dep = declare_dependency(
  link_with: static_library('support', 'support.c', dependencies: support_deps),
  dependencies: support_deps,
)
