/* Lane unit: Fourier transforms in f64. With only 16 registers, a butterfly has room for vectors of
 * one register each. */
#if defined(__AVX2__) && !defined(__AVX512F__)
#define REGISTER_LANES 4
#define LANES_DEPTH 0
#else
#define LANES_DEPTH 1
#endif
#define REAL_BITS 64
#include "src/fft/transform.h"

SBI_DEFINE const sbi_fft_loops SBI_PER_VARIANT(sbi_fft_f64) = {lanes, across_batch, along_line};
