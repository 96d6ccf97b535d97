/* Lane unit: the fast f64 functions. */
#define LANES_DEPTH 2
#include "src/frame/map.h"

#include "kernels/f64/exp_fast.h"
#include "kernels/f64/log_fast.h"
#include "kernels/functions.h"

#define DEFINE_FUNCTION(f, arity, halves, f64, fast_f32, fast, ...)                                \
    SBI_IF_##fast(DEFINE_MAP(f##_fast_f64, double, arity))

SBI_FUNCTIONS(DEFINE_FUNCTION)
