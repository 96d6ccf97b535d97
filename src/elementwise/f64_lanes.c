/* Lane unit: the correctly rounded f64 functions. */
#define LANES_DEPTH 2
#include "src/frame/map.h"

#include "kernels/f64/all.h"
#include "kernels/functions.h"

#define DEFINE_FUNCTION(f, arity, halves, f64, ...) SBI_IF_##f64(DEFINE_MAP(f##_f64, double, arity))

SBI_FUNCTIONS(DEFINE_FUNCTION)
