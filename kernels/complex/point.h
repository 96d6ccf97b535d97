/* The complex functions are recipes: fixed sequences of IEEE operations and correctly rounded real
 * functions. They call those by C's names, so they belong only in the drop-in for libm, which binds
 * the names to itself. Special values are those of C's Annex G.
 *
 * This file has what the others are made of: the square root and the logarithm. */
#ifndef SBI_KERNELS_COMPLEX_POINT_H
#define SBI_KERNELS_COMPLEX_POINT_H

#define LANES_DEPTH 1
#include "kernels/two_sum.h"

/* x + iy */
typedef struct {
    double x, y;
} point;

static const double COMPLEX_LN2 = 0x1.62e42fefa39efp-1;

static inline point times_i(point z)
{
    return (point){-z.y, z.x};
}

static inline point over_i(point z)
{
    return (point){z.y, -z.x};
}

/* x^2 + y^2 - 1, within an ULP however much cancels, for parts below 2^500. */
static inline double square_less_one(point z)
{
    double most = fmax(fabs(z.x), fabs(z.y));
    double least = fmin(fabs(z.x), fabs(z.y));
    double lost[3];
    double sum = two_sum(two_sum(most * most, -1, &lost[0]), least * least, &lost[1]);
    double rest =
        two_sum(fma(most, most, -most * most), fma(least, least, -least * least), &lost[2]);
    return (sum + rest) + (lost[0] + lost[1] + lost[2]);
}

/* The even power of two that keeps |z| + |x| finite, and |z| from being subnormal. */
static inline int moderating_power(point z)
{
    double most = fmax(fabs(z.x), fabs(z.y));
    return most > 0x1p1020 ? -2 : most < 0x1p-1000 ? 108 : 0;
}

static inline point scaled(point z, int power)
{
    return power == 0 ? z : (point){ldexp(z.x, power), ldexp(z.y, power)};
}

/* log|z| */
static inline double log_of_size(point z)
{
    int power = moderating_power(z);
    point w = scaled(z, power);
    double size = hypot(w.x, w.y);
    if (size > 0.5 && size < 2)
        return log1p(square_less_one(z)) / 2;
    return log(size) - power * COMPLEX_LN2;
}

static inline point complex_log(point z)
{
    return (point){log_of_size(z), atan2(z.y, z.x)};
}

/* The larger part is sqrt((|z| + |x|) / 2), and the other |y| over twice that. */
static inline point complex_sqrt(point z)
{
    if (isinf(z.y))
        return (point){INFINITY, z.y};
    if (z.x == 0 && z.y == 0)
        return (point){0, z.y};
    int power = moderating_power(z);
    point w = scaled(z, power);
    double larger = sqrt((hypot(w.x, w.y) + fabs(w.x)) / 2);
    larger = power == 0 ? larger : ldexp(larger, -power / 2);
    double other = fabs(z.y) / (2 * larger);
    return z.x < 0 ? (point){other, copysign(larger, z.y)} : (point){larger, copysign(other, z.y)};
}

#endif
