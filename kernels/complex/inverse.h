/* The complex inverse trigonometric and hyperbolic functions. See point.h.
 *
 * asin and acos follow Kahan's "Branch cuts for complex elementary functions": they are made of the
 * roots of 1 - z and 1 + z, whose products then add up without cancelling. */
#ifndef SBI_KERNELS_COMPLEX_INVERSE_H
#define SBI_KERNELS_COMPLEX_INVERSE_H

#include "kernels/complex/point.h"

static const double COMPLEX_HALF_PI = 0x1.921fb54442d18p+0;

/* From here up, 1 is nothing beside z. An infinite part counts though the other is NaN. */
static inline bool is_far(point z)
{
    return fabs(z.x) > 0x1p60 || fabs(z.y) > 0x1p60;
}

/* asin's imaginary part, which is minus that of acos, from the roots of 1 - z and 1 + z. */
static inline double asin_height(point z, point *below, point *above)
{
    *below = complex_sqrt((point){1 - z.x, -z.y});
    *above = complex_sqrt((point){1 + z.x, z.y});
    if (fabs(z.x) < 0x1p-30 && fabs(z.y) < 0x1p-30) /* where halving y may lose it */
        return z.y;
    double size =
        is_far(z) ? log_of_size(z) + COMPLEX_LN2 : asinh(below->x * above->y - below->y * above->x);
    return copysign(size, z.y);
}

static inline point complex_asin(point z)
{
    point below;
    point above;
    double y = asin_height(z, &below, &above);
    double run = is_far(z) ? fabs(z.y) : below.x * above.x - below.y * above.y;
    return (point){z.x == 0 ? z.x : atan2(z.x, fabs(run)), y};
}

static inline point complex_acos(point z)
{
    point below;
    point above;
    double y = asin_height(z, &below, &above);
    double x = z.x == 0    ? COMPLEX_HALF_PI
               : is_far(z) ? atan2(fabs(z.y), z.x)
                           : 2 * atan2(below.x, above.x);
    return (point){x, -y};
}

static inline point complex_asinh(point z)
{
    return over_i(complex_asin(times_i(z)));
}

static inline point complex_acosh(point z)
{
    point w = complex_acos(z);
    return (point){fabs(w.y), copysign(w.x, z.y)};
}

/* log1p(4x / ((1 - x)^2 + y^2)) / 4 + i atan2(2y, 1 - x^2 - y^2) / 2, for x >= 0; it is odd. */
static inline point complex_atanh(point z)
{
    double x = fabs(z.x);
    if (z.x == 0)
        return (point){z.x, atan(z.y)};
    if (is_far(z)) {
        double half_size = hypot(x / 2, z.y / 2);
        double real = isinf(half_size) ? 0 : x / half_size / 4 / half_size;
        bool angle_is_known = !isnan(z.y) && !isnan(half_size);
        return (point){copysign(real, z.x), angle_is_known ? copysign(COMPLEX_HALF_PI, z.y) : NAN};
    }
    if (isnan(z.x) || isnan(z.y))
        return (point){NAN, NAN};
    if (x == 1 && fabs(z.y) < 0x1p-60) { /* where y^2 may underflow */
        double angle = z.y == 0 ? 0 : COMPLEX_HALF_PI / 2;
        return (point){copysign((COMPLEX_LN2 - log(fabs(z.y))) / 2, z.x), copysign(angle, z.y)};
    }
    double real = log1p(4 * x / ((1 - x) * (1 - x) + z.y * z.y)) / 4;
    return (point){copysign(real, z.x), atan2(2 * z.y, -square_less_one(z)) / 2};
}

static inline point complex_atan(point z)
{
    return over_i(complex_atanh(times_i(z)));
}

#endif
