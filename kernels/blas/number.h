/* Arithmetic on one number of BLAS, real or complex. `parts` is 1 or 2, and a real number's
 * imaginary part is ignored. */
#ifndef SBI_KERNELS_BLAS_NUMBER_H
#define SBI_KERNELS_BLAS_NUMBER_H

#include "src/base/lanes/real.h"

typedef struct {
    real re, im;
} number;

SBI_INLINE number number_of(real re, real im)
{
    number z = {re, im};
    return z;
}

#if REAL_BITS == 32
#define fused(a, b, c) __builtin_fmaf(a, b, c)
#define magnitude(a) __builtin_fabsf(a)
#define THE_NAN sbi_f32_of_bits(SBI_NAN_F32)
#else
#define fused(a, b, c) __builtin_fma(a, b, c)
#define magnitude(a) __builtin_fabs(a)
#define THE_NAN sbi_f64_of_bits(SBI_NAN_F64)
#endif

SBI_INLINE number read_number(size_t parts, const real *p)
{
    return number_of(p[0], parts == 2 ? p[1] : 0);
}

SBI_INLINE void write_number(size_t parts, real *p, number z)
{
    p[0] = __builtin_isnan(z.re) ? THE_NAN : z.re;
    if (parts == 2)
        p[1] = __builtin_isnan(z.im) ? THE_NAN : z.im;
}

/* s z. A real s scales each part alone, so that an infinity in one makes no NaN in the other. */
SBI_INLINE number times(number s, number z)
{
    if (s.im == 0)
        return number_of(s.re * z.re, s.re * z.im);
    return number_of(fused(s.re, z.re, -s.im * z.im), fused(s.re, z.im, s.im * z.re));
}

/* s z + w */
SBI_INLINE number times_plus(number s, number z, number w)
{
    if (s.im != 0)
        w = number_of(fused(-s.im, z.im, w.re), fused(s.im, z.re, w.im));
    return number_of(fused(s.re, z.re, w.re), fused(s.re, z.im, w.im));
}

/* z / d, by Smith's method, which squares nothing. */
SBI_INLINE number quotient(number z, number d)
{
    if (magnitude(d.re) < magnitude(d.im)) {
        z = number_of(z.im, -z.re);
        d = number_of(d.im, -d.re);
    }
    if (d.im == 0)
        return number_of(z.re / d.re, z.im / d.re);
    real r = d.im / d.re;
    real size = fused(d.im, r, d.re);
    return number_of(fused(z.im, r, z.re) / size, fused(-z.re, r, z.im) / size);
}

/* A complex dot product is four real ones, of a part of each factor. So it is the same whichever
 * factor comes first. A sign is -1 for a factor that is conjugated. */
SBI_INLINE number join_parts(real re_re, real re_im, real im_re, real im_im, real a_sign,
                             real b_sign)
{
    return number_of(re_re - a_sign * b_sign * im_im + 0, b_sign * re_im + a_sign * im_re + 0);
}

#endif
