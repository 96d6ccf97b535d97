/* Division and roots. Each improves a double's estimate of an inverse root, which needs no
 * division: if e = 1 - a y^n, then y (1 + e / n) has about twice the correct bits of y. */
#include "src/base/wide/internal.h"

#include <math.h>

/* |a| / 2^shift, to 53 bits. */
static double leading(sbi_wide a, int shift)
{
    a.exponent -= shift;
    a.negative = false;
    return sbi_wide_to_odd(a);
}

static sbi_wide power(sbi_wide y, int n)
{
    sbi_wide product = y;
    for (int i = 1; i < n; i++)
        product = sbi_wide_mul(product, y);
    return product;
}

/* Takes y, within 2^-51 of a^(-1/n), to 2^-200 in two steps and to 2^-252 in three. */
static sbi_wide newton(sbi_wide a, int n, sbi_wide y, int steps)
{
    for (int step = 0; step < steps; step++) {
        sbi_wide e = sbi_wide_sub(WIDE_ONE, sbi_wide_mul(a, power(y, n)));
        if (n == 3)
            e = sbi_wide_mul(e, sbi_wide_normalize(sbi_wide_inverses[1], 0, 0, false));
        else
            e.exponent -= n - 1;
        y = sbi_wide_add(y, sbi_wide_mul(y, e));
    }
    return y;
}

/* The 64-bit number z next to y if factor * z^n is exactly a, and otherwise y. */
static sbi_wide prefer_exact(sbi_wide y, int n, sbi_wide factor, sbi_wide a)
{
    uint64_t next = y.fraction.limb[TOP - 1];
    if (next != 0 && next != UINT64_MAX)
        return y;
    sbi_wide z = y;
    if (next != 0)
        z = sbi_wide_add(y, sbi_wide_scale(y, -2 * LIMB_BITS + 2));
    z.fraction = (sbi_fraction){{0, 0, 0, z.fraction.limb[TOP]}};
    return sbi_wide_is_zero(sbi_wide_sub(sbi_wide_mul(factor, power(z, n)), a)) ? z : y;
}

sbi_wide sbi_wide_div(sbi_wide a, sbi_wide b)
{
    sbi_wide estimate = sbi_wide_scale(sbi_wide_of(1 / leading(b, b.exponent)), -b.exponent);
    estimate.negative = b.negative;
    return prefer_exact(sbi_wide_mul(a, newton(b, 1, estimate, 3)), 1, b, a);
}

static sbi_wide estimate_rsqrt(sbi_wide a)
{
    int half = a.exponent / 2;
    return sbi_wide_scale(sbi_wide_of(1 / sqrt(leading(a, 2 * half))), -half);
}

sbi_wide sbi_wide_rsqrt(sbi_wide a)
{
    return newton(a, 2, estimate_rsqrt(a), 2);
}

sbi_wide sbi_wide_sqrt(sbi_wide a)
{
    if (sbi_wide_is_zero(a))
        return a;
    return prefer_exact(sbi_wide_mul(a, newton(a, 2, estimate_rsqrt(a), 3)), 2, WIDE_ONE, a);
}

sbi_wide sbi_wide_cbrt(sbi_wide a)
{
    if (sbi_wide_is_zero(a))
        return a;
    int third = a.exponent / 3;
    double m = leading(a, 3 * third); /* in [1/8, 4) */
    double root = 1;
    for (int step = 0; step < 8; step++)
        root = (2 * root + m / (root * root)) / 3;
    sbi_wide estimate = sbi_wide_scale(sbi_wide_of(1 / root), -third);
    estimate.negative = a.negative;
    return prefer_exact(sbi_wide_mul(a, power(newton(a, 3, estimate, 3), 2)), 3, WIDE_ONE, a);
}
