/* Lane unit: matrix products in f64. A row of a tile is four registers where there are 32 of them,
 * and else two. */
#if defined(__AVX512F__) || defined(__aarch64__)
#define LANES_DEPTH 2
#else
#define LANES_DEPTH 1
#endif
#define REAL_BITS 64
#include "src/linalg/pack.h"
#include "src/linalg/strip.h"
#include "src/linalg/tiny.h"

SBI_DEFINE const sbi_gemm_loops SBI_PER_VARIANT(sbi_gemm_f64) = {lanes, pack, multiply,
                                                                 multiply_tiny};
