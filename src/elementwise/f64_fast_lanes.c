/* Lane unit: the fast f64 functions. */
#define LANES_DEPTH 2
#include "src/frame/map.h"

#include "kernels/f64/exp_fast.h"
#include "kernels/f64/functions.h"
#include "kernels/f64/log_fast.h"

#define DEFINE_FUNCTION(f, ulp) DEFINE_MAP(f##_fast_f64, double, 1)

SBI_F64_FAST_FUNCTIONS(DEFINE_FUNCTION)
