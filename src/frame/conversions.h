/* The conversions, which stage every family's arrays and are public too: X(from, to). */
#ifndef SBI_FRAME_CONVERSIONS_H
#define SBI_FRAME_CONVERSIONS_H

#include <stddef.h>

/* y[i] = f(a[i], b[i]) over contiguous arrays, inside the guard. With one input, b is null. */
typedef void sbi_loop(size_t n, const void *a, const void *b, void *y);

/* clang-format off */
#define SBI_CONVERSIONS(X)                                                                         \
    X(f64, f32)  X(f64, f16)  X(f64, bf16)                                                         \
    X(f32, f64)  X(f32, f16)  X(f32, bf16)                                                         \
    X(f16, f64)  X(f16, f32)  X(f16, bf16)                                                         \
    X(bf16, f64) X(bf16, f32) X(bf16, f16)
/* clang-format on */

#endif
