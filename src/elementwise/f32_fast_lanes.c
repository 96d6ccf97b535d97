/* Lane unit: the fast f32 functions. */
#define LANES_DEPTH 4
#include "src/frame/map.h"

#include "kernels/f32_fast/functions.h"

#define DEFINE_FUNCTION(f, ulp) DEFINE_MAP(f##_fast_f32, float, 1)

SBI_F32_FAST_FUNCTIONS(DEFINE_FUNCTION)
