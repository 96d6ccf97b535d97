/* Lane unit: the terms of the f32 softmax alone, built as in src/rows/f32_lanes.c. */
#define LANES_DEPTH 2
#define REAL_BITS 32
#include "kernels/rows/terms.h"

SBI_DEFINE void SBI_PER_VARIANT(find_terms)(size_t n, const float *x, float *y)
{
    store_terms(n, x, 0, y);
}
