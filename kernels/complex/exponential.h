/* The complex exp and pow, and the hyperbolic and trigonometric functions. See point.h. */
#ifndef SBI_KERNELS_COMPLEX_EXPONENTIAL_H
#define SBI_KERNELS_COMPLEX_EXPONENTIAL_H

#include "kernels/complex/point.h"

/* exp, sinh and cosh are finite up to here. */
static const double COMPLEX_EXP_LIMIT = 709;

/* scale exp(x) z, for an x beyond the limit. A small part of z may bring it back into range. */
static inline point times_huge_exp(double scale, double x, point z)
{
    double e = exp(x / 4);
    return (point){z.x * e * e * (e * scale) * e, z.y * e * e * (e * scale) * e};
}

static inline point complex_exp(point z)
{
    if (z.y == 0)
        return (point){exp(z.x), z.y};
    if (isinf(z.x) && !isfinite(z.y))
        return z.x < 0 ? (point){0, z.y < 0 ? -0.0 : 0} : (point){z.x, NAN};
    point turn = {cos(z.y), sin(z.y)};
    if (z.x > COMPLEX_EXP_LIMIT)
        return times_huge_exp(1, z.x, turn);
    double e = exp(z.x);
    return (point){e * turn.x, e * turn.y};
}

/* A zero wins over an infinity. */
static inline double product_or_zero(double a, double b)
{
    bool clash = (a == 0 && isinf(b)) || (isinf(a) && b == 0);
    return clash ? copysign(0, a) * copysign(1, b) : a * b;
}

/* exp(w log z). The exponent's rounding errors are relative ones in the result. */
static inline point complex_pow(point z, point w)
{
    if (w.x == 0 && w.y == 0)
        return (point){1, 0};
    point l = complex_log(z);
    return complex_exp((point){product_or_zero(w.x, l.x) - product_or_zero(w.y, l.y),
                               product_or_zero(w.x, l.y) + product_or_zero(w.y, l.x)});
}

/* sinh x cos y + i cosh x sin y */
static inline point complex_sinh(point z)
{
    if (z.y == 0)
        return (point){sinh(z.x), z.y};
    if (!isfinite(z.y) && (z.x == 0 || isinf(z.x)))
        return (point){z.x, NAN};
    if (fabs(z.x) > COMPLEX_EXP_LIMIT)
        return times_huge_exp(0.5, fabs(z.x), (point){copysign(1, z.x) * cos(z.y), sin(z.y)});
    return (point){sinh(z.x) * cos(z.y), cosh(z.x) * sin(z.y)};
}

/* cosh x cos y + i sinh x sin y */
static inline point complex_cosh(point z)
{
    if (z.y == 0)
        return (point){cosh(z.x), copysign(1, z.x) * z.y};
    if (!isfinite(z.y) && (z.x == 0 || isinf(z.x)))
        return z.x == 0 ? (point){NAN, 0} : (point){INFINITY, NAN};
    if (fabs(z.x) > COMPLEX_EXP_LIMIT)
        return times_huge_exp(0.5, fabs(z.x), (point){cos(z.y), copysign(1, z.x) * sin(z.y)});
    return (point){cosh(z.x) * cos(z.y), sinh(z.x) * sin(z.y)};
}

/* (sinh x cosh x + i sin y cos y) / (sinh^2 x + cos^2 y), in which nothing cancels. */
static inline point complex_tanh(point z)
{
    if (z.x == 0 || z.y == 0)
        return (point){tanh(z.x), tan(z.y)};
    if (isinf(z.x) && !isfinite(z.y))
        return (point){copysign(1, z.x), copysign(0, z.y)};
    double sine = sin(z.y);
    double cosine = cos(z.y);
    if (fabs(z.x) > 22 && isfinite(z.y)) { /* the real part rounds to 1 */
        double e = exp(-fabs(z.x));
        return (point){copysign(1, z.x), 4 * sine * cosine * e * e};
    }
    double s = sinh(z.x);
    double bottom = s * s + cosine * cosine;
    return (point){s * (cosh(z.x) / bottom), sine * (cosine / bottom)};
}

static inline point complex_sin(point z)
{
    return over_i(complex_sinh(times_i(z)));
}

static inline point complex_cos(point z)
{
    return complex_cosh(times_i(z));
}

static inline point complex_tan(point z)
{
    return over_i(complex_tanh(times_i(z)));
}

#endif
