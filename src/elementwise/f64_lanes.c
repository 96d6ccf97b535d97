/* Lane unit: the correctly rounded f64 functions. */
#define LANES_DEPTH 2
#include "src/frame/map.h"

#include "kernels/f64/exp.h"
#include "kernels/f64/expm1.h"
#include "kernels/f64/functions.h"
#include "kernels/f64/log.h"
#include "kernels/f64/log1p.h"
#include "kernels/f64/roots.h"
#include "kernels/f64/sigmoid.h"
#include "kernels/f64/tanh.h"

#define DEFINE_FUNCTION(f) DEFINE_MAP(f##_f64, double, 1)

SBI_F64_FUNCTIONS(DEFINE_FUNCTION)
