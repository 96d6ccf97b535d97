/* Consecutive floats of one binade are evenly spaced, so over a short run of them a smooth function
 * is a polynomial in the bit pattern. We interpolate MPFR's values at 8 Chebyshev nodes, measure
 * the error against MPFR at the 9 points where it peaks, ends included, and halve the run until
 * that error is small. The margin is four times the measured error, plus the roundings of Horner's
 * rule. Tiny, saturated and NaN ranges need no special case; runs around a root or a pole shrink
 * until the oracle takes their few inputs.
 *
 * sin, cos and tan of |x| >= 1 swing too fast for that, and use the angle sum formulas instead. So
 * do the gamma functions below -1, which take each value from libm.
 */
#include "screen.h"

#include <math.h>
#include <stdlib.h>

enum { NODES = 8, ORACLE_RUN = 32 };

static const double TOLERANCE = 0x1p-46;    /* measured error, relative to the least value */
static const double MAX_SWING = 64;         /* sum of the terms, relative to the least value */
static const double HORNER_ERROR = 0x1p-49; /* 15 roundings, relative to the sum of the terms */
static const double ANGLE_ERROR = 0x1p-49;  /* libm within 2 ULP, and 3 roundings */
static const long double CLAMP = 0x1p200L;

typedef enum circular { NOT_CIRCULAR, SINE, COSINE, TANGENT } circular;

/* Patterns first .. first + size - 1; the variable is the distance from their centre. */
typedef struct run {
    uint64_t first;
    uint64_t size;
    double coefficients[NODES];
    bool straight; /* most runs need only the first two coefficients */
    double margin;
} run;

struct screen {
    const plan *plan;
    circular circular;
    run run;
    double spacing; /* of the inputs that the tables are for */
    double sines[BLOCK];
    double cosines[BLOCK];
};

static bool is(const plan *p, const char *function)
{
    return strcmp(p->kernel->function, function) == 0;
}

screen *screen_new(const plan *p)
{
    screen *s = calloc(1, sizeof *s);
    if (!s)
        return NULL;
    s->plan = p;
    if (is(p, "sin"))
        s->circular = SINE;
    else if (is(p, "cos"))
        s->circular = COSINE;
    else if (is(p, "tan"))
        s->circular = TANGENT;
    return s;
}

void screen_free(screen *s)
{
    free(s);
}

static long double sample(const screen *s, uint64_t pattern)
{
    MPFR_DECL_INIT(x, 24);
    MPFR_DECL_INIT(y, 64);
    oracle_set(x, SB_F32, pattern);
    oracle_value(s->plan->function, y, x, NULL);
    if (mpfr_nan_p(y))
        return NAN;
    long double magnitude = fabsl(mpfr_get_ld(y, MPFR_RNDN));
    magnitude = fminl(fmaxl(magnitude, 1 / CLAMP), CLAMP);
    return mpfr_signbit(y) ? -magnitude : magnitude;
}

static double half_width(const run *r)
{
    return (double)(r->size - 1) / 2;
}

/* The pattern at cos(k pi / 16) of the half width: nodes for odd k, error peaks for even k. */
static uint64_t chebyshev_offset(const run *r, int k)
{
    return (uint64_t)lround(half_width(r) * (1 - cos(k * acos(-1) / (2 * NODES))));
}

static inline double horner(const double *coefficients, int count, double u)
{
    double sum = coefficients[count - 1];
    for (int k = count - 2; k >= 0; k--) {
#ifdef FP_FAST_FMA
        sum = fma(sum, u, coefficients[k]);
#else
        sum = sum * u + coefficients[k];
#endif
    }
    return sum;
}

/* Newton's divided differences, multiplied out into powers. */
static void interpolate(const screen *s, run *r)
{
    long double u[NODES];
    long double c[NODES];
    for (int j = 0; j < NODES; j++) {
        uint64_t offset = chebyshev_offset(r, 2 * j + 1);
        u[j] = (double)offset - half_width(r);
        c[j] = sample(s, r->first + offset);
    }
    for (int order = 1; order < NODES; order++)
        for (int j = NODES - 1; j >= order; j--)
            c[j] = (c[j] - c[j - 1]) / (u[j] - u[j - order]);
    for (int j = NODES - 2; j >= 0; j--)
        for (int k = j; k < NODES - 1; k++)
            c[k] -= u[j] * c[k + 1];
    for (int k = 0; k < NODES; k++)
        r->coefficients[k] = (double)c[k];
}

/* Above -1 each domain is an interval, and none fits strictly inside a chunk. */
static bool is_outside_domain(const screen *s, const run *r)
{
    return isnan(sample(s, r->first)) && isnan(sample(s, r->first + r->size - 1));
}

static bool fit(const screen *s, run *r)
{
    memset(r->coefficients, 0, sizeof r->coefficients);
    r->straight = true;
    if (r->size <= (uint64_t)ORACLE_RUN * s->plan->step) {
        r->margin = INFINITY;
        return true;
    }
    if (is_outside_domain(s, r)) {
        r->coefficients[0] = NAN;
        r->margin = 0;
        return true;
    }
    interpolate(s, r);
    double terms = 0;
    double curvature = 0;
    for (int k = 0; k < NODES; k++) {
        double term = fabs(r->coefficients[k]) * pow(half_width(r), k);
        terms += term;
        curvature += k >= 2 ? term : 0;
    }
    r->straight = curvature <= 0x1p-52 * terms;

    double worst = 0;
    for (int k = 0; k <= 2 * NODES; k += 2) {
        uint64_t offset = chebyshev_offset(r, k);
        long double truth = sample(s, r->first + offset);
        double error = (double)fabsl(truth - horner(r->coefficients, r->straight ? 2 : NODES,
                                                    (double)offset - half_width(r)));
        if (!(error <= TOLERANCE * fabsl(truth) && terms <= MAX_SWING * fabsl(truth)))
            return false;
        worst = fmax(worst, error);
    }
    r->margin = 4 * worst + HORNER_ERROR * terms;

    /* Below 2^-125 such a function is x/2 + d with 0 < d < x^2, and x/2 is a tie for every odd
     * pattern. Any d in (0, 2^-150) rounds alike, so enclose one that clears the margin. */
    if ((s->plan->laws & HALF_GATE) && (r->first & 0x7fffffff) < 0x01000000)
        r->coefficients[0] += 0x1p-166;
    return true;
}

/* Moves to the longest aligned run around this pattern that a polynomial fits. */
static void find_run(screen *s, uint64_t pattern)
{
    run *r = &s->run;
    uint64_t size = UINT64_C(1) << F32_CHUNK_BITS;
    /* A run that also holds the last one was tried, and failed, on the way to that one. */
    while (r->size != 0 && pattern / size == r->first / size)
        size /= 2;
    do {
        r->size = size;
        r->first = pattern / size * size;
        size /= 2;
    } while (!fit(s, r));
}

/* Inlined with a constant count, so that the loop vectorises. */
static inline void evaluate(const run *r, int count, double origin, double step, int first, int end,
                            enclosures *out)
{
    for (int i = first; i < end; i++) {
        out->value[i] = horner(r->coefficients, count, origin + i * step);
        out->margin[i] = r->margin;
    }
}

static void enclose_by_polynomials(screen *s, const block *b, enclosures *out)
{
    uint32_t step = s->plan->step;
    for (int done = 0; done < (int)b->n;) {
        uint64_t pattern = b->a.u32[done];
        if (pattern - s->run.first >= s->run.size)
            find_run(s, pattern);
        const run r = s->run;
        uint64_t left = (r.first + r.size - pattern + step - 1) / step;
        int end = left < b->n - (size_t)done ? done + (int)left : (int)b->n;
        double origin = (double)(pattern - r.first) - half_width(&r) - (double)done * step;
        if (r.straight)
            evaluate(&r, 2, origin, step, done, end, out);
        else
            evaluate(&r, NODES, origin, step, done, end, out);
        done = end;
    }
}

/* Input i is exactly x + i * spacing, and libm gives the sine and cosine of both parts. */
static void enclose_by_angle_sums(screen *s, const block *b, enclosures *out)
{
    double x = b->a.f32[0];
    double spacing = copysign(ldexp(s->plan->step, ilogb(x) - 23), x);
    if (spacing != s->spacing) {
        s->spacing = spacing;
        for (int i = 0; i < BLOCK; i++) {
            s->sines[i] = sin(i * spacing);
            s->cosines[i] = cos(i * spacing);
        }
    }
    /* The cosine is the sine a quarter turn on. */
    double sine = s->circular == COSINE ? cos(x) : sin(x);
    double cosine = s->circular == COSINE ? -sin(x) : cos(x);
    size_t n = b->n;
    for (size_t i = 0; i < n; i++) {
        out->value[i] = sine * s->cosines[i] + cosine * s->sines[i];
        out->margin[i] = ANGLE_ERROR;
    }
    if (s->circular != TANGENT)
        return;
    /* No float has a cosine below 2^-31, so the quotient's error is the first-order one. */
    for (size_t i = 0; i < n; i++) {
        double secant = 1 / (cosine * s->cosines[i] - sine * s->sines[i]);
        out->value[i] *= secant;
        out->margin[i] = 2 * ANGLE_ERROR * (1 + fabs(out->value[i])) * fabs(secant);
    }
}

/* psi(x) = psi(1 - x) - pi / tan(pi x), and Stirling's series from 32 up. Within 2^-48 of `terms`.
 */
static double reflected_digamma(double x, double *terms)
{
    double z = 1 - x;
    long double steps = 0;
    while (z < 32)
        steps += 1 / (long double)z++;
    double w = 1 / (z * z);
    double series = w * (1.0 / 12 - w * (1.0 / 120 - w * (1.0 / 252 - w / 240)));
    double pole = M_PI / tan(M_PI * (x - rint(x)));
    *terms = log(z) + fabs(pole);
    return log(z) - 0.5 / z - series - (double)steps - pole;
}

/* For x <= -1, where the integers are poles. libm is allowed 64 ULP. */
static void enclose_between_poles(const screen *s, const block *b, enclosures *out)
{
    bool is_log = is(s->plan, "lgamma");
    bool is_slope = is(s->plan, "digamma");
    for (size_t i = 0; i < b->n; i++) {
        double x = b->a.f32[i];
        int sign;
        double terms = 0;
        double y = x == rint(x) ? (is_log ? (double)CLAMP : NAN)
                   : is_slope   ? reflected_digamma(x, &terms)
                   : is_log     ? lgamma_r(x, &sign)
                                : tgamma(x);
        out->value[i] = isnan(y) ? y : copysign(fmax(fabs(y), (double)(1 / CLAMP)), y);
        out->margin[i] = isnan(y) ? 0 : (fabs(y) + terms) * 0x1p-46;
    }
}

void screen_block(screen *s, const block *b, enclosures *out)
{
    float x = b->a.f32[0];
    if ((s->plan->laws & POLES) && x <= -1 && isfinite(x))
        enclose_between_poles(s, b, out);
    else if (s->circular != NOT_CIRCULAR && fabsf(x) >= 1 && isfinite(x))
        enclose_by_angle_sums(s, b, out);
    else
        enclose_by_polynomials(s, b, out);
}
