/* Lane unit: Fourier transforms in f32. */
#define LANES_DEPTH 1
#define REAL_BITS 32
#include "src/fft/transform.h"

SBI_DEFINE const sbi_fft_loops SBI_PER_VARIANT(sbi_fft_f32) = {lanes, across_batch, along_line};
