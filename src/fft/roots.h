/* The roots of unity w(k, n) of samebits/fft.h, correctly rounded. All of this needs the guard. */
#ifndef SBI_FFT_ROOTS_H
#define SBI_FFT_ROOTS_H

#include "src/base/compiler.h"
#include "src/base/sizes.h"

/* Either type's values, as doubles. */
typedef struct {
    double re, im;
} sbi_root;

/* A turn is cut into 4 * quarter steps, of which w(1, n) takes `stride`. */
typedef struct {
    size_t quarter, stride;
    sbi_root *octant; /* the cosine and sine of each step up to quarter / 2 */
} sbi_roots;

/* Without its table, which has quarter / 2 + 1 entries: at most n / 2 + 1. */
static inline sbi_roots sbi_roots_of_order(size_t n)
{
    size_t stride = n % 4 == 0 ? 1 : n % 2 == 0 ? 2 : 4;
    return (sbi_roots){n * stride / 4, stride, NULL};
}

/* The error that a step of the recurrence may add is below 2^(this - 128). */
enum { SBI_ROOT_ERROR_BITS = 4 };

/* More `error_bits` give the same table, with more of it from the slow stage. */
SBI_EXTERN void sbi_fill_octant(sbi_roots roots, sb_type type, int error_bits);

/* w(k, n), for k < n. */
static inline sbi_root sbi_root_at(sbi_roots roots, size_t k)
{
    size_t step = k * roots.stride, quarter = roots.quarter;
    double sine_sign = step > 2 * quarter ? 1 : -1;
    step = sbi_least(step, 4 * quarter - step);
    double cosine_sign = step > quarter ? -1 : 1;
    step = sbi_least(step, 2 * quarter - step);
    sbi_root z = roots.octant[sbi_least(step, quarter - step)];
    if (2 * step > quarter)
        z = (sbi_root){z.im, z.re};
    return (sbi_root){cosine_sign * z.re, sine_sign * z.im};
}

#endif
