/* Discrete Fourier transforms of any length, of complex or real data, in f32 and f64.
 *
 *     sb_fft    y[k] = scale * sum of x[j] exp(-2 pi i j k / n) over j < n
 *     sb_ifft   the same with exp(+2 pi i j k / n); a scale of 1 / n makes it the inverse
 *
 * These are recipes. Each operation below rounds to the arrays' type, fma() rounds once, and a sum
 * of complex numbers goes part by part. Multiplying by i and conj() are exact.
 *
 *   w(k, n)   exp(-2 pi i k / n), with each part correctly rounded.
 *   a * w     (fma(a.re, w.re, -(a.im w.im)), fma(a.im, w.re, a.re w.im)), even where w is 1.
 *
 *   B(a)      The butterfly of r numbers. For r = 2 it is a0 + a1, a0 - a1. For r = 4, with
 *             s = a0 + a2, d = a0 - a2, t = a1 + a3 and e = a1 - a3, it is s + t, d - i e, s - t,
 *             d + i e. For odd r, let s[q] = a[q] + a[r - q] and d[q] = a[q] - a[r - q], and let q
 *             rise from 1 to (r - 1) / 2. B[0] is a0 with each s[q] added in turn. For p in q's
 *             range, B[p] = u + i v and B[r - p] = u - i v, where u starts at a0 and v at 0, and
 *             part by part u = fma(s[q], w(p q, r).re, u) and v = fma(d[q], w(p q, r).im, v).
 *
 *   P(x)      The passes over n numbers. For n = 1 it is x. Else let r be 4 if that divides n, or
 *             else n's least prime factor. If r is n, P is B. Else, for q < r, let G[q] be P of
 *             x[q], x[q + r], ... For each k < n / r, the results at k, k + n / r, ... are then
 *             B(G[0][k], G[1][k] * w(k, n), G[2][k] * w(2 k, n), ...).
 *
 *   F(x)      P(x), unless n has a prime factor above 199, or above 113 where n < 2048. Then it
 *             takes Bluestein's way. Let m be the least multiple of 16, from 2 n - 1 on, with no
 *             prime factor above 5, and c[j] = w(j j, 2 n) for j < n. a and b are m long:
 *             a[j] = x[j] * c[j], b[j] = b[(m - j) % m] = conj(c[j]), and the rest is 0. H is P(b)
 *             with each part divided by m, which is first rounded to the type. Then
 *             F(x)[k] = conj(P(conj(P(a) * H))[k]) * c[k].
 *
 *   R(z)[k]   (z[k] + conj(z[h - k])) - i ((z[k] - conj(z[h - k])) * w(k, n)), where n = 2 h.
 *
 *   Data          sb_fft                                sb_ifft
 *   complex       F(x)                                  conj(F(conj(x)))
 *   real, odd n   F(x + 0 i), up to k = n / 2           F(conj(x)).re, with x[n - k] = conj(x[k])
 *   real, even n  R(z) for k <= h, with z[h] = z[0]     conj(F(R(conj(x)) for k < h)), whose parts
 *                 and z = F(x0 + i x1, x2 + i x3, ...)  are the results in order
 *
 * Last, each part v becomes fma(v, s, +0), so that the signs of zeros on the way do not show. s is
 * the scale rounded to the type, and then halved for sb_fft of an even number of reals.
 *
 * The spectrum of n reals is its first n / 2 + 1 terms. Term 0 is real, and so is the last if n is
 * even: sb_fft writes +0 as their imaginary parts, and sb_ifft takes those as 0.
 * Include <samebits.h>, not this file. */
#ifndef SAMEBITS_FFT_H
#define SAMEBITS_FFT_H

#include <string.h>

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What sb_fft reads and sb_ifft writes. The spectrum is always complex. */
typedef enum sb_fft_domain { SB_FFT_COMPLEX = 0, SB_FFT_REAL = 1 } sb_fft_domain;

/* The tables for one length, in both directions. It never changes, so any number of threads may use
 * it at once, on any target. */
typedef struct sb_fft_plan sb_fft_plan;

/* The type is SB_F32 or SB_F64, and n is at least 1. Also fails when memory cannot be had. */
SB_API sb_status sb_fft_plan_new(sb_type type, sb_fft_domain domain, size_t n, sb_fft_plan **plan);

/* Null is fine. */
SB_API void sb_fft_plan_free(sb_fft_plan *plan);

/* Element j of transform b is at x[b * x_batch_stride + j * x_stride]. A complex number is one
 * element: its real part and then its imaginary part, aligned like either.
 * Later releases may add members at the end, for which zero will mean today's behaviour. */
typedef struct sb_fft_args {
    size_t struct_size; /* sizeof(sb_fft_args) */
    size_t batch;       /* the number of transforms: 1 for a single one */
    double scale;
    const void *x;
    ptrdiff_t x_batch_stride;
    ptrdiff_t x_stride;
    void *y; /* in the complex domain it may be x, with the same strides */
    ptrdiff_t y_batch_stride;
    ptrdiff_t y_stride;
} sb_fft_args;

/* Arguments for one transform of contiguous arrays, with a scale of 1. */
static inline sb_fft_args sb_fft_args_for(const void *x, void *y)
{
    sb_fft_args args;
    memset(&args, 0, sizeof args);
    args.struct_size = sizeof args;
    args.batch = 1;
    args.scale = 1;
    args.x = x;
    args.y = y;
    args.x_stride = args.y_stride = 1;
    return args;
}

/* Fail as samebits.h says, on a null plan, and when scratch memory cannot be had. */
SB_API sb_status sb_fft(const sb_fft_plan *plan, const sb_fft_args *args);
SB_API sb_status sb_ifft(const sb_fft_plan *plan, const sb_fft_args *args);

#ifdef __cplusplus
}
#endif

#endif
