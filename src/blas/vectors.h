/* For lane units: level 1, but for sums. Dense vectors go a vector of reals at a time where the
 * factors are real, and what is left goes a number at a time. */
#ifndef SBI_BLAS_VECTORS_H
#define SBI_BLAS_VECTORS_H

#include "src/blas/elements.h"

SBI_INLINE real *x_at(const sbi_vectors *v, size_t i)
{
    return (real *)v->x + (ptrdiff_t)i * v->x_stride;
}

SBI_INLINE real *y_at(const sbi_vectors *v, size_t i)
{
    return (real *)v->y + (ptrdiff_t)i * v->y_stride;
}

/* How many reals to take in whole vectors. They are whole numbers too. */
SBI_INLINE size_t dense_reals(const sbi_vectors *v, real imaginary_factor)
{
    bool dense = v->x_stride == (ptrdiff_t)v->parts && v->y_stride == v->x_stride;
    return dense && imaginary_factor == 0 ? v->n * v->parts / LANES * LANES : 0;
}

static void scale(const sbi_vectors *vectors, sbi_scalar factor)
{
    const sbi_vectors v = *vectors;
    number alpha = narrowed(factor);
    size_t dense = dense_reals(&v, alpha.im);
    real *x = (real *)v.x;
    for (size_t i = 0; i < dense; i += LANES)
        store(x + i, one_nan(mul(load(x + i), alpha.re)));
    for (size_t i = dense / v.parts; i < v.n; i++)
        write_number(v.parts, x_at(&v, i), times(alpha, read_number(v.parts, x_at(&v, i))));
}

static void add_scaled(const sbi_vectors *vectors, sbi_scalar factor)
{
    const sbi_vectors v = *vectors;
    number alpha = narrowed(factor);
    size_t dense = dense_reals(&v, alpha.im);
    real *x = (real *)v.x, *y = (real *)v.y;
    for (size_t i = 0; i < dense; i += LANES)
        store(y + i, one_nan(mul_add(load(x + i), alpha.re, load(y + i))));
    for (size_t i = dense / v.parts; i < v.n; i++)
        write_number(v.parts, y_at(&v, i),
                     times_plus(alpha, read_number(v.parts, x_at(&v, i)),
                                read_number(v.parts, y_at(&v, i))));
}

static void rotate(const sbi_vectors *vectors, const double *matrix)
{
    const sbi_vectors v = *vectors;
    const real h[] = {(real)matrix[0], (real)matrix[1], (real)matrix[2], (real)matrix[3]};
    size_t dense = dense_reals(&v, 0);
    for (size_t i = 0; i < dense; i += LANES) {
        vreal x = load((real *)v.x + i), y = load((real *)v.y + i);
        store((real *)v.x + i, one_nan(mul_add(x, h[0], mul(y, h[1]))));
        store((real *)v.y + i, one_nan(mul_add(y, h[3], mul(x, h[2]))));
    }
    for (size_t i = dense / v.parts; i < v.n; i++) {
        for (size_t part = 0; part < v.parts; part++) {
            real x = x_at(&v, i)[part], y = y_at(&v, i)[part];
            write_number(1, x_at(&v, i) + part, number_of(fused(x, h[0], y * h[1]), 0));
            write_number(1, y_at(&v, i) + part, number_of(fused(y, h[3], x * h[2]), 0));
        }
    }
}

static void swap(const sbi_vectors *vectors)
{
    const sbi_vectors v = *vectors;
    size_t dense = dense_reals(&v, 0);
    for (size_t i = 0; i < dense; i += LANES) {
        vreal x = load((real *)v.x + i);
        store((real *)v.x + i, load((real *)v.y + i));
        store((real *)v.y + i, x);
    }
    for (size_t i = dense / v.parts; i < v.n; i++) {
        for (size_t part = 0; part < v.parts; part++) {
            real x = x_at(&v, i)[part];
            x_at(&v, i)[part] = y_at(&v, i)[part];
            y_at(&v, i)[part] = x;
        }
    }
}

/* The first index with the greatest |re| + |im|. A NaN wins only if it comes first. */
static size_t largest(const sbi_vectors *v)
{
    size_t index = 0;
    real most = 0;
    for (size_t i = 0; i < v->n; i++) {
        const real *x = x_at(v, i);
        real size = v->parts == 1 ? magnitude(x[0]) : magnitude(x[0]) + magnitude(x[1]);
        if (SBI_UNLIKELY(size > most || i == 0)) {
            __asm__(""); /* a branch, since a conditional move would wait on the last */
            most = size;
            index = i;
        }
    }
    return index;
}

static void magnitudes(const sbi_vectors *v)
{
    size_t dense = dense_reals(v, 0);
    for (size_t i = 0; i < dense; i += LANES)
        store((real *)v->y + i, absolute(load((real *)v->x + i)));
    for (size_t i = dense / v->parts; i < v->n; i++)
        for (size_t part = 0; part < v->parts; part++)
            y_at(v, i)[part] = magnitude(x_at(v, i)[part]);
}

#endif
