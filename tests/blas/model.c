#include "model.h"

#include <math.h>

/* Rounding a double's sum, product or quotient of floats again is harmless. */
static double rounded(kind k, double x)
{
    volatile float narrow = (float)x; /* gcc 12 drops the conversions when it vectorises a pair */
    return k.single ? narrow : x;
}

static double fused(kind k, double a, double b, double c)
{
    return k.single ? (double)fmaf((float)a, (float)b, (float)c) : fma(a, b, c);
}

value model_times(kind k, value s, value z)
{
    if (s.im == 0)
        return (value){rounded(k, s.re * z.re), rounded(k, s.re * z.im)};
    return (value){fused(k, s.re, z.re, -rounded(k, s.im * z.im)),
                   fused(k, s.re, z.im, rounded(k, s.im * z.re))};
}

value model_times_plus(kind k, value s, value z, value w)
{
    if (s.im != 0)
        w = (value){fused(k, -s.im, z.im, w.re), fused(k, s.im, z.re, w.im)};
    return (value){fused(k, s.re, z.re, w.re), fused(k, s.re, z.im, w.im)};
}

static value divided(kind k, value z, value d)
{
    if (d.im == 0)
        return (value){rounded(k, z.re / d.re), rounded(k, z.im / d.re)};
    if (fabs(d.re) < fabs(d.im))
        return divided(k, (value){z.im, -z.re}, (value){d.im, -d.re});
    double r = rounded(k, d.im / d.re);
    double size = fused(k, d.im, r, d.re);
    return (value){rounded(k, fused(k, z.im, r, z.re) / size),
                   rounded(k, fused(k, -z.re, r, z.im) / size)};
}

/* Of one part of each of two lines of values, `stride` values apart in the second. */
static double blocked(kind k, size_t n, const double *a, const double *b, size_t stride)
{
    double total = 0;
    for (size_t start = 0; start < n; start += 4096) {
        double group = 0;
        for (size_t first = start; first < n && first < start + 4096; first += 128) {
            double chain = 0;
            for (size_t p = first; p < n && p < first + 128; p++)
                chain = fused(k, a[2 * p], b[2 * p * stride], chain);
            group = rounded(k, group + chain);
        }
        total = rounded(k, total + group);
    }
    return total;
}

static value ended(kind k, value alpha, size_t n, const value *a, const value *b, size_t stride,
                   value beta, value y)
{
    const double *x = (const double *)a;
    const double *w = (const double *)b;
    value t = {blocked(k, n, x, w, stride), 0};
    if (k.is_complex)
        t = (value){rounded(k, t.re - blocked(k, n, x + 1, w + 1, stride)) + 0,
                    rounded(k, blocked(k, n, x, w + 1, stride) + blocked(k, n, x + 1, w, stride)) +
                        0};
    return beta.re == 0 && beta.im == 0 ? model_times(k, alpha, t)
                                        : model_times_plus(k, alpha, t, model_times(k, beta, y));
}

void model_update(kind k, value alpha, grid a, grid b, value beta, grid y)
{
    size_t n = alpha.re == 0 && alpha.im == 0 ? 0 : a.columns;
    if (n == 0 && beta.re == 1 && beta.im == 0)
        return;
    for (size_t i = 0; i < y.rows; i++)
        for (size_t j = 0; j < y.columns; j++)
            *cell(y, i, j) = ended(k, n > 0 ? alpha : (value){0, 0}, n, cell(a, i, 0),
                                   cell(b, 0, j), b.columns, beta, *cell(y, i, j));
}

void model_outer(kind k, value alpha, grid x, grid y, grid a)
{
    for (size_t i = 0; i < a.rows && (alpha.re != 0 || alpha.im != 0); i++) {
        for (size_t j = 0; j < a.columns; j++) {
            value s = x.at[i], z = model_times(k, alpha, y.at[j]), *w = cell(a, i, j);
            double re = rounded(k, rounded(k, s.re * z.re) - rounded(k, s.im * z.im));
            double im = rounded(k, rounded(k, s.re * z.im) + rounded(k, s.im * z.re));
            *w = k.is_complex ? (value){rounded(k, re + w->re), rounded(k, im + w->im)}
                              : (value){fused(k, s.re, z.re, w->re), 0};
        }
    }
}

typedef struct {
    kind k;
    bool solves, lower, unit;
    size_t leaf, band;
    grid t, x;
    size_t column;
} triangle;

static void substitute(const triangle *s, size_t first, size_t n)
{
    for (size_t done = 0; done < n; done++) {
        size_t rank = s->solves ? done : n - 1 - done;
        size_t i = s->lower ? first + rank : first + n - 1 - rank;
        value sum = {0, 0}, *x = cell(s->x, i, s->column);
        for (size_t away = rank < s->band ? rank : s->band; away > 0; away--) {
            size_t p = s->lower ? i - away : i + away;
            sum = model_times_plus(s->k, *cell(s->t, i, p), *cell(s->x, p, s->column), sum);
        }
        value diagonal = s->unit ? (value){1, 0} : *cell(s->t, i, i);
        value rest = {rounded(s->k, x->re - sum.re), rounded(s->k, x->im - sum.im)};
        *x = s->solves ? divided(s->k, rest, diagonal) : model_times_plus(s->k, diagonal, *x, sum);
    }
}

static void halve(const triangle *s, size_t first, size_t n)
{
    if (n <= s->leaf) {
        substitute(s, first, n);
        return;
    }
    size_t half = 1;
    while (2 * half < n)
        half *= 2;
    size_t tip = s->lower ? first : first + half;
    size_t base = s->lower ? first + half : first;
    size_t tips = s->lower ? half : n - half;
    halve(s, s->solves ? tip : base, s->solves ? tips : n - tips);
    for (size_t i = base; i < base + n - tips; i++)
        *cell(s->x, i, s->column) = ended(s->k, (value){s->solves ? -1 : 1, 0}, tips,
                                          cell(s->t, i, tip), cell(s->x, tip, s->column),
                                          s->x.columns, (value){1, 0}, *cell(s->x, i, s->column));
    halve(s, s->solves ? base : tip, s->solves ? n - tips : tips);
}

void model_triangular(kind k, bool solves, bool lower, bool unit, size_t leaf, size_t band, grid t,
                      grid x)
{
    for (size_t j = 0; j < x.columns; j++)
        halve(&(triangle){k, solves, lower, unit, leaf, band, t, x, j}, 0, t.rows);
}
