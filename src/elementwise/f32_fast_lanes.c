/* Lane unit: the fast f32 functions. */
#define LANES_DEPTH 4
#include "src/frame/map.h"

#include "kernels/f32_fast/erf.h"
#include "kernels/f32_fast/exp.h"
#include "kernels/f32_fast/log.h"
#include "kernels/f32_fast/sigmoid.h"
#include "kernels/f32_fast/sin.h"
#include "kernels/f32_fast/tanh.h"
#include "kernels/functions.h"

#define DEFINE_FUNCTION(f, arity, halves, f64, fast, ...)                                          \
    SBI_IF_##fast(DEFINE_MAP(f##_fast_f32, float, arity))

SBI_FUNCTIONS(DEFINE_FUNCTION)
