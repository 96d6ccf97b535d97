/* Lane unit: Fourier transforms in f64. */
#define LANES_DEPTH 1
#define REAL_BITS 64
#include "src/fft/transform.h"

SBI_DEFINE const sbi_fft_loops SBI_PER_VARIANT(sbi_fft_f64) = {lanes, across_batch, along_line};
