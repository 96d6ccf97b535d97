#include "model.h"

#include "tools/common/element.h"

#include <math.h>
#include <mpfr.h>
#include <stdlib.h>

size_t length_of(transform t, bool output)
{
    return t.domain == SB_FFT_REAL && output != t.inverse ? t.n / 2 + 1 : t.n;
}

size_t parts_of(transform t, bool output)
{
    return t.domain == SB_FFT_REAL && output == t.inverse ? 1 : 2;
}

static number *numbers(size_t n)
{
    number *z = calloc(n + 1, sizeof *z);
    if (z == NULL)
        abort();
    return z;
}

/* What is left of a true zero is far below any other value. */
static double nearest(sb_type type, mpfr_t x)
{
    double value = type == SB_F64 ? mpfr_get_d(x, MPFR_RNDN) : mpfr_get_flt(x, MPFR_RNDN);
    return fabs(value) < 0x1p-100 ? 0 : value;
}

const number *model_roots(sb_type type, size_t n)
{
    enum { LONGEST = 1 << 18 };
    static number *known[LONGEST][2];
    if (n >= LONGEST)
        abort();
    if (known[n][0] == NULL) {
        known[n][0] = numbers(n);
        known[n][1] = numbers(n);
        mpfr_t angle, sine, cosine;
        mpfr_inits2(160, angle, sine, cosine, (mpfr_ptr)0);
        for (size_t k = 0; k < n; k++) {
            mpfr_const_pi(angle, MPFR_RNDN);
            mpfr_mul_si(angle, angle, -2 * (long)k, MPFR_RNDN);
            mpfr_div_ui(angle, angle, n, MPFR_RNDN);
            mpfr_sin_cos(sine, cosine, angle, MPFR_RNDN);
            known[n][0][k] = (number){nearest(SB_F32, cosine), nearest(SB_F32, sine)};
            known[n][1][k] = (number){nearest(SB_F64, cosine), nearest(SB_F64, sine)};
        }
        mpfr_clears(angle, sine, cosine, (mpfr_ptr)0);
    }
    return known[n][type == SB_F64];
}

static sb_type type;

/* A double has enough bits that rounding a float's sum, product or quotient twice is harmless.
 * Without volatile, gcc 12 drops the rounding when it vectorises a pair of these. */
static double rounded(double x)
{
    volatile float narrow = (float)x;
    return type == SB_F64 ? x : narrow;
}

static double fused(double a, double b, double c)
{
    return type == SB_F64 ? fma(a, b, c) : fmaf((float)a, (float)b, (float)c);
}

static number w(size_t k, size_t n)
{
    return model_roots(type, n)[k % n];
}

static number plus(number a, number b)
{
    return (number){rounded(a.re + b.re), rounded(a.im + b.im)};
}

static number minus(number a, number b)
{
    return (number){rounded(a.re - b.re), rounded(a.im - b.im)};
}

static number times(number a, number b)
{
    return (number){fused(a.re, b.re, -rounded(a.im * b.im)),
                    fused(a.im, b.re, rounded(a.re * b.im))};
}

static number times_i(number a)
{
    return (number){-a.im, a.re};
}

static number conjugate(number a)
{
    return (number){a.re, -a.im};
}

static void conjugate_all(size_t n, number *z)
{
    for (size_t k = 0; k < n; k++)
        z[k] = conjugate(z[k]);
}

static void butterfly(size_t r, const number *a, number *b, size_t stride)
{
    if (r == 2) {
        b[0] = plus(a[0], a[1]);
        b[stride] = minus(a[0], a[1]);
        return;
    }
    if (r == 4) {
        number s = plus(a[0], a[2]), d = minus(a[0], a[2]);
        number t = plus(a[1], a[3]), e = minus(a[1], a[3]);
        b[0] = plus(s, t);
        b[stride] = minus(d, times_i(e));
        b[2 * stride] = minus(s, t);
        b[3 * stride] = plus(d, times_i(e));
        return;
    }
    b[0] = a[0];
    for (size_t p = 1; 2 * p < r; p++) {
        b[0] = plus(b[0], plus(a[p], a[r - p]));
        number u = a[0], v = {0, 0};
        for (size_t q = 1; 2 * q < r; q++) {
            number s = plus(a[q], a[r - q]), d = minus(a[q], a[r - q]), root = w(p * q, r);
            u = (number){fused(s.re, root.re, u.re), fused(s.im, root.re, u.im)};
            v = (number){fused(d.re, root.im, v.re), fused(d.im, root.im, v.im)};
        }
        b[p * stride] = plus(u, times_i(v));
        b[(r - p) * stride] = minus(u, times_i(v));
    }
}

static bool has_no_factor_above(size_t n, size_t limit)
{
    for (size_t factor = 2; factor <= limit; factor++)
        while (n % factor == 0)
            n /= factor;
    return n == 1;
}

/* P. */
static void passes(size_t n, const number *x, size_t stride, number *y)
{
    if (n == 1) {
        y[0] = x[0];
        return;
    }
    size_t r = n % 4 == 0 ? 4 : 2;
    while (n % r != 0)
        r++;
    for (size_t q = 0; q < r; q++)
        passes(n / r, x + q * stride, r * stride, y + q * (n / r));
    for (size_t k = 0; k < n / r; k++) {
        number a[199] = {y[k]};
        for (size_t q = 1; q < r; q++)
            a[q] = r == n ? y[q] : times(y[q * (n / r) + k], w(q * k, n));
        butterfly(r, a, y + k, n / r);
    }
}

/* F, in place. */
static void fourier(size_t n, number *z)
{
    if (has_no_factor_above(n, n < 2048 ? 113 : 199)) {
        number *x = memcpy(numbers(n), z, n * sizeof *z);
        passes(n, x, 1, z);
        free(x);
        return;
    }
    size_t m = 2 * n - 1;
    while (m % 16 != 0 || !has_no_factor_above(m, 5))
        m++;
    number *a = numbers(m), *b = numbers(m);
    for (size_t j = 0; j < n; j++) {
        a[j] = times(z[j], w(j * j, 2 * n));
        b[j] = b[(m - j) % m] = conjugate(w(j * j, 2 * n));
    }
    fourier(m, a);
    fourier(m, b);
    double divisor = rounded((double)m);
    for (size_t k = 0; k < m; k++)
        a[k] = times(a[k], (number){rounded(b[k].re / divisor), rounded(b[k].im / divisor)});
    conjugate_all(m, a);
    fourier(m, a);
    for (size_t k = 0; k < n; k++)
        z[k] = times(conjugate(a[k]), w(k * k, 2 * n));
    free(a);
    free(b);
}

/* R, in place. */
static void untangle(size_t h, number *z)
{
    number *old = memcpy(numbers(h), z, (h + 1) * sizeof *z);
    for (size_t k = 0; k <= h; k++) {
        number a = old[k], b = conjugate(old[h - k]);
        z[k] = minus(plus(a, b), times_i(times(minus(a, b), w(k, 2 * h))));
    }
    free(old);
}

static void clear_real_terms(size_t n, number *z)
{
    z[0].im = 0;
    if (n % 2 == 0)
        z[n / 2].im = 0;
}

static double read_part(const void *x, size_t i)
{
    return element_to_double(type, element_load(sb_type_size(type), x, i));
}

static void write_part(void *y, size_t i, double value)
{
    if (type == SB_F64)
        ((double *)y)[i] = isnan(value) ? NAN : value;
    else
        ((float *)y)[i] = isnan(value) ? NAN : (float)value;
}

void model_transform(transform t, double scale, const void *x, void *y)
{
    type = t.type;
    const size_t n = t.n, h = n / 2;
    const bool real = t.domain == SB_FFT_REAL, even = real && n % 2 == 0;
    number *z = numbers(n);
    size_t per = even ? 2 : parts_of(t, false);
    for (size_t i = 0; i < length_of(t, false) * parts_of(t, false); i++)
        *(i % per ? &z[i / per].im : &z[i / per].re) = read_part(x, i);

    if (real && t.inverse)
        clear_real_terms(n, z);
    for (size_t k = 1; real && t.inverse && !even && k <= h; k++)
        z[n - k] = conjugate(z[k]);
    if (t.inverse)
        conjugate_all(n, z);
    if (t.inverse && even)
        untangle(h, z);
    fourier(even ? h : n, z);
    if (t.inverse)
        conjugate_all(n, z);
    if (!t.inverse && even) {
        z[h] = z[0];
        untangle(h, z);
    }

    double s = !t.inverse && even ? rounded(rounded(scale) / 2) : rounded(scale);
    for (size_t k = 0; k < n + 1; k++)
        z[k] = (number){fused(z[k].re, s, 0), fused(z[k].im, s, 0)};
    if (real && !t.inverse)
        clear_real_terms(n, z);
    per = even ? 2 : parts_of(t, true);
    for (size_t i = 0; i < length_of(t, true) * parts_of(t, true); i++)
        write_part(y, i, i % per ? z[i / per].im : z[i / per].re);
    free(z);
}
