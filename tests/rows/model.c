#include "model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "oracle.h"

enum { WIDE = 62, EXACT = 2300 };

typedef enum { ADD, SUBTRACT, MULTIPLY, DIVIDE, FMA, EXP, LOG1P, TANH, SQRT } operation;

/* Rounds to the type a result that MPFR has rounded towards zero to WIDE bits. */
static double finish(sb_type type, mpfr_srcptr truncated, int inexact)
{
    MPFR_DECL_INIT(sticky, WIDE + 1);
    mpfr_set(sticky, truncated, MPFR_RNDN);
    if (inexact < 0)
        mpfr_nextabove(sticky);
    if (inexact > 0)
        mpfr_nextbelow(sticky);
    return element_to_double(type, oracle_round(type, sticky));
}

static int truncated_result(operation op, mpfr_ptr y, mpfr_srcptr a, mpfr_srcptr b, mpfr_srcptr c)
{
    switch (op) {
    case ADD:
        return mpfr_add(y, a, b, MPFR_RNDZ);
    case SUBTRACT:
        return mpfr_sub(y, a, b, MPFR_RNDZ);
    case MULTIPLY:
        return mpfr_mul(y, a, b, MPFR_RNDZ);
    case DIVIDE:
        return mpfr_div(y, a, b, MPFR_RNDZ);
    case FMA:
        return mpfr_fma(y, a, b, c, MPFR_RNDZ);
    case EXP:
        return mpfr_exp(y, a, MPFR_RNDZ);
    case LOG1P:
        return mpfr_log1p(y, a, MPFR_RNDZ);
    case TANH:
        return mpfr_tanh(y, a, MPFR_RNDZ);
    default:
        return mpfr_sqrt(y, a, MPFR_RNDZ);
    }
}

static double step(sb_type type, operation op, double a, double b, double c)
{
    MPFR_DECL_INIT(first, 53);
    MPFR_DECL_INIT(second, 53);
    MPFR_DECL_INIT(third, 53);
    MPFR_DECL_INIT(y, WIDE);
    mpfr_set_d(first, a, MPFR_RNDN);
    mpfr_set_d(second, b, MPFR_RNDN);
    mpfr_set_d(third, c, MPFR_RNDN);
    return finish(type, y, truncated_result(op, y, first, second, third));
}

/* The maximum, or NaN if the row holds one. */
static double maximum(size_t n, const double *x)
{
    double m = -INFINITY;
    for (size_t i = 0; i < n; i++)
        m = isnan(x[i]) || x[i] > m ? x[i] : m;
    return m;
}

static double term(sb_type type, double x, double m)
{
    return step(type, EXP, step(type, SUBTRACT, x, m, 0), 0, 0);
}

/* start + the sum of the terms, rounded once. */
static double sum_of_terms(sb_type type, size_t n, const double *x, double m, int start)
{
    MPFR_DECL_INIT(sum, EXACT);
    mpfr_set_si(sum, start, MPFR_RNDN);
    for (size_t i = 0; i < n; i++)
        mpfr_add_d(sum, sum, term(type, x[i], m), MPFR_RNDN);
    return element_to_double(type, oracle_round(type, sum));
}

static double log_of_sum(sb_type type, size_t n, const double *x, double m)
{
    return step(type, LOG1P, sum_of_terms(type, n, x, m, -1), 0, 0);
}

void model_softmax(sb_type type, size_t n, const double *x, double *y)
{
    double m = maximum(n, x);
    double s = sum_of_terms(type, n, x, m, 0);
    for (size_t i = 0; i < n; i++)
        y[i] = step(type, DIVIDE, term(type, x[i], m), s, 0);
}

void model_log_softmax(sb_type type, size_t n, const double *x, double *y)
{
    double m = maximum(n, x);
    double log_s = log_of_sum(type, n, x, m);
    for (size_t i = 0; i < n; i++)
        y[i] = step(type, SUBTRACT, step(type, SUBTRACT, x[i], m, 0), log_s, 0);
}

double model_logsumexp(sb_type type, size_t n, const double *x)
{
    double m = maximum(n, x);
    return isinf(m) ? m : step(type, ADD, m, log_of_sum(type, n, x, m), 0);
}

model_moments model_norm(int centred, size_t n, const double *x, const double *scale,
                         const double *shift, double eps, double *y)
{
    MPFR_DECL_INIT(sum, EXACT);
    MPFR_DECL_INIT(mean, WIDE);
    MPFR_DECL_INIT(v, 24);
    model_moments moments = {0, 0};
    if (centred) {
        mpfr_set_zero(sum, 1);
        for (size_t i = 0; i < n; i++)
            mpfr_add_d(sum, sum, x[i], MPFR_RNDN);
        moments.mean = finish(SB_F32, mean, mpfr_div_ui(mean, sum, n, MPFR_RNDZ));
    }
    mpfr_set_zero(sum, 1);
    for (size_t i = 0; i < n; i++) {
        y[i] = centred ? step(SB_F32, SUBTRACT, x[i], moments.mean, 0) : x[i];
        mpfr_add_d(sum, sum, step(SB_F64, MULTIPLY, y[i], y[i], 0), MPFR_RNDN); /* both exact */
    }
    mpfr_div_ui(v, sum, n, MPFR_RNDN);
    double deviation =
        step(SB_F64, SQRT, step(SB_F64, ADD, mpfr_get_d(v, MPFR_RNDN), eps, 0), 0, 0);
    moments.rstd = step(SB_F32, MULTIPLY, step(SB_F64, DIVIDE, 1, deviation, 0), 1, 0);
    for (size_t i = 0; i < n; i++)
        y[i] = step(SB_F32, FMA, step(SB_F32, MULTIPLY, y[i], moments.rstd, 0),
                    scale != NULL ? scale[i] : 1, shift != NULL ? shift[i] : -0.0);
    return moments;
}

static double chain(size_t n, const double *a, const double *b, size_t b_stride)
{
    double t = 0;
    for (size_t i = 0; i < n; i++)
        t = step(SB_F32, FMA, a[i], b[i * b_stride], t);
    return step(SB_F32, ADD, t, 0, 0);
}

static double times(double a, double b)
{
    return step(SB_F32, MULTIPLY, a, b, 0);
}

/* Before the bias. With a softcap, *c is the tanh. */
static double score(size_t n, const double *q, const double *k, double scale, double softcap,
                    double *c)
{
    double s = times(scale, chain(n, q, k, 1));
    if (softcap == 0)
        return s;
    *c = step(SB_F32, TANH, step(SB_F32, DIVIDE, s, softcap, 0), 0, 0);
    return times(softcap, *c);
}

void model_attention(size_t keys, size_t head_size, size_t value_size, double scale, double softcap,
                     const double *q, const double *k, const double *v, const double *bias,
                     double *y)
{
    double *p = calloc(keys + 1, sizeof *p);
    if (p == NULL)
        abort();
    for (size_t j = 0; j < keys; j++) {
        double c = 0;
        p[j] = score(head_size, q, k + j * head_size, scale, softcap, &c);
        if (bias != NULL)
            p[j] = step(SB_F32, ADD, p[j], bias[j], 0);
    }
    if (maximum(keys, p) == -INFINITY)
        keys = 0;
    model_softmax(SB_F32, keys, p, p);
    for (size_t f = 0; f < value_size; f++)
        y[f] = chain(keys, p, v + f, value_size);
    free(p);
}

double model_dot(sb_type type, size_t n, const double *a, size_t stride, const double *b)
{
    MPFR_DECL_INIT(sum, EXACT);
    mpfr_set_d(sum, n > 0 ? -0.0 : 0.0, MPFR_RNDN);
    for (size_t i = 0; i < n; i++) /* a double holds a product of floats exactly */
        mpfr_add_d(sum, sum, a[i * stride] * (b != NULL ? b[i] : 1), MPFR_RNDN);
    return element_to_double(type, oracle_round(type, sum));
}

/* Leaves p and du in their rows. c is scratch. */
static void differentiate_query(const model_head *h, size_t i, double *p, double *du, double *c)
{
    const double *bias = h->bias + i * h->keys;
    for (size_t j = 0; j < h->keys; j++) {
        p[j] = -INFINITY;
        du[j] = c[j] = 0;
        if (bias[j] == -INFINITY)
            continue;
        p[j] = score(h->head_size, h->q + i * h->head_size, h->k + j * h->head_size, h->scale,
                     h->softcap, &c[j]);
        p[j] = step(SB_F32, ADD, p[j], bias[j], 0);
        du[j] = chain(h->value_size, h->dy + i * h->value_size, h->v + j * h->value_size, 1);
    }
    if (maximum(h->keys, p) == -INFINITY)
        memset(p, 0, h->keys * sizeof *p);
    else
        model_softmax(SB_F32, h->keys, p, p);
    double mean = model_dot(SB_F32, h->keys, du, 1, p);
    for (size_t j = 0; j < h->keys; j++) {
        double ds = h->dbias[i * h->keys + j] = times(step(SB_F32, SUBTRACT, du[j], mean, 0), p[j]);
        du[j] = times(ds, step(SB_F32, SUBTRACT, 1, times(c[j], c[j]), 0));
    }
}

void model_attention_backward(const model_head *h)
{
    size_t m = h->queries, n = h->keys, d = h->head_size;
    double *p = calloc(2 * m * n + 2 * n + m + 1, sizeof *p);
    if (p == NULL)
        abort();
    double *du = p + m * n, *c = du + m * n, *column = c + n;
    for (size_t i = 0; i < m; i++)
        differentiate_query(h, i, p + i * n, du + i * n, c);
    for (size_t f = 0; f < d; f++) {
        for (size_t j = 0; j < n; j++)
            column[j] = h->has_masks && !isfinite(h->k[j * d + f]) ? 0 : h->k[j * d + f];
        for (size_t i = 0; i < m; i++)
            h->dq[i * d + f] = times(h->scale, chain(n, column, du + i * n, 1));
        for (size_t i = 0; i < m; i++)
            column[i] = h->q[i * d + f];
        for (size_t j = 0; j < n; j++)
            h->dk[j * d + f] = times(h->scale, chain(m, column, du + j, n));
    }
    for (size_t f = 0; f < h->value_size; f++) {
        for (size_t i = 0; i < m; i++)
            column[i] = h->dy[i * h->value_size + f];
        for (size_t j = 0; j < n; j++)
            h->dv[j * h->value_size + f] = chain(m, column, p + j, n);
    }
    free(p);
}
