/* Lane unit: matrix products in f32. A row of a tile is four registers where there are 32 of them,
 * and else two. */
#if defined(__AVX512F__) || defined(__aarch64__)
#define LANES_DEPTH 4
#else
#define LANES_DEPTH 2
#endif
#define REAL_BITS 32
#include "src/linalg/pack.h"
#include "src/linalg/strip.h"
#include "src/linalg/tiny.h"

SBI_DEFINE const sbi_gemm_loops SBI_PER_VARIANT(sbi_gemm_f32) = {lanes, pack, multiply,
                                                                 multiply_tiny};
