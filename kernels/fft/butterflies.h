/* The arithmetic of samebits/fft.h, whose names it keeps. Each lane is a butterfly of its own. */
#ifndef SBI_KERNELS_FFT_BUTTERFLIES_H
#define SBI_KERNELS_FFT_BUTTERFLIES_H

#include "src/base/lanes/real.h"

/* Complex numbers with their parts apart. */
typedef struct {
    real *re, *im;
} parts;

SBI_INLINE parts parts_from(parts z, size_t offset)
{
    parts moved = {z.re + offset, z.im + offset};
    return moved;
}

SBI_INLINE void store_parts(parts z, size_t offset, vreal re, vreal im)
{
    store(z.re + offset, re);
    store(z.im + offset, im);
}

typedef enum { NO_TWIDDLES, SHARED_TWIDDLES, OWN_TWIDDLES } twiddling;

/* a * w, in place: by the one number at w, or by one for each lane. */
SBI_INLINE void twiddle(twiddling how, parts w, vreal *re, vreal *im)
{
    vreal w_re = how == OWN_TWIDDLES ? load(w.re) : splat(*w.re);
    vreal w_im = how == OWN_TWIDDLES ? load(w.im) : splat(*w.im);
    vreal product_re = mul_sub(*re, w_re, mul(*im, w_im));
    *im = mul_add(*im, w_re, mul(*re, w_im));
    *re = product_re;
}

/* Input q is at x + q * x_step and its twiddle at w + (q - 1) * w_step; likewise the outputs. */
typedef struct {
    twiddling how;
    parts x, w, y;
    size_t x_step, w_step, y_step;
} butterfly;

SBI_INLINE void load_input(const butterfly *b, size_t q, vreal *re, vreal *im)
{
    *re = load(b->x.re + q * b->x_step);
    *im = load(b->x.im + q * b->x_step);
    if (q > 0 && b->how != NO_TWIDDLES)
        twiddle(b->how, parts_from(b->w, (q - 1) * b->w_step), re, im);
}

/* s = a[p] + a[q] and d = a[p] - a[q]. */
SBI_INLINE void load_pair(const butterfly *b, size_t p, size_t q, vreal *s_re, vreal *s_im,
                          vreal *d_re, vreal *d_im)
{
    vreal p_re, p_im, q_re, q_im;
    load_input(b, p, &p_re, &p_im);
    load_input(b, q, &q_re, &q_im);
    *s_re = add(p_re, q_re);
    *s_im = add(p_im, q_im);
    *d_re = sub(p_re, q_re);
    *d_im = sub(p_im, q_im);
}

SBI_INLINE void butterfly_of_2(const butterfly *b)
{
    vreal s_re, s_im, d_re, d_im;
    load_pair(b, 0, 1, &s_re, &s_im, &d_re, &d_im);
    store_parts(b->y, 0, s_re, s_im);
    store_parts(b->y, b->y_step, d_re, d_im);
}

SBI_INLINE void butterfly_of_4(const butterfly *b)
{
    vreal s_re, s_im, d_re, d_im, t_re, t_im, e_re, e_im;
    load_pair(b, 0, 2, &s_re, &s_im, &d_re, &d_im);
    load_pair(b, 1, 3, &t_re, &t_im, &e_re, &e_im);
    store_parts(b->y, 0, add(s_re, t_re), add(s_im, t_im));
    store_parts(b->y, b->y_step, add(d_re, e_im), sub(d_im, e_re));
    store_parts(b->y, 2 * b->y_step, sub(s_re, t_re), sub(s_im, t_im));
    store_parts(b->y, 3 * b->y_step, sub(d_re, e_im), add(d_im, e_re));
}

/* `roots` holds w(k, r) for k < r, and `spare` has room for 2 (r - 1) vectors. */
SBI_INLINE void butterfly_of_odd(const butterfly *b, size_t r, parts roots, real *spare)
{
    vreal a_re, a_im;
    load_input(b, 0, &a_re, &a_im);
    vreal total_re = a_re, total_im = a_im;
    UNROLL(3)
    for (size_t q = 1; q <= r / 2; q++) {
        vreal s_re, s_im, d_re, d_im;
        load_pair(b, q, r - q, &s_re, &s_im, &d_re, &d_im);
        real *pair = spare + 4 * (q - 1) * LANES;
        store(pair, s_re);
        store(pair + LANES, s_im);
        store(pair + 2 * LANES, d_re);
        store(pair + 3 * LANES, d_im);
        total_re = add(total_re, s_re);
        total_im = add(total_im, s_im);
    }
    store_parts(b->y, 0, total_re, total_im);

    UNROLL(3)
    for (size_t p = 1; p <= r / 2; p++) {
        vreal u_re = a_re, u_im = a_im, v_re = splat((real)0), v_im = v_re;
        size_t k = 0;
        UNROLL(3)
        for (size_t q = 1; q <= r / 2; q++) {
            const real *pair = spare + 4 * (q - 1) * LANES;
            k = k + p < r ? k + p : k + p - r;
            u_re = mul_add(load(pair), roots.re[k], u_re);
            u_im = mul_add(load(pair + LANES), roots.re[k], u_im);
            v_re = mul_add(load(pair + 2 * LANES), roots.im[k], v_re);
            v_im = mul_add(load(pair + 3 * LANES), roots.im[k], v_im);
        }
        store_parts(b->y, p * b->y_step, sub(u_re, v_im), add(u_im, v_re));
        store_parts(b->y, (r - p) * b->y_step, add(u_re, v_im), sub(u_im, v_re));
    }
}

/* Stores R(z)[k] at y, from a = z[k] and b = z[h - k]. */
SBI_INLINE void real_butterfly(twiddling how, parts w, vreal a_re, vreal a_im, vreal b_re,
                               vreal b_im, parts y)
{
    vreal d_re = sub(a_re, b_re), d_im = add(a_im, b_im);
    twiddle(how, w, &d_re, &d_im);
    store_parts(y, 0, add(add(a_re, b_re), d_im), sub(sub(a_im, b_im), d_re));
}

SBI_INLINE vreal scaled_result(vreal v, real scale)
{
    return one_nan(mul_add(v, scale, (real)0));
}

#endif
