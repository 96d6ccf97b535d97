/* Compiles the kernels' first stages on the plain C lanes, which every target matches. */
#include "subjects.h"

#define LANES_DEPTH 1
#include "kernels/f64/exp.h"
#include "kernels/f64/expm1.h"
#include "kernels/f64/log.h"
#include "kernels/f64/log1p.h"
#include "kernels/f64/roots.h"
#include "kernels/f64/sigmoid.h"
#include "kernels/f64/tanh.h"
#include "tools/common/inputs.h"

#include <stdlib.h>

static bool run_stage(double (*stage)(double, double *, double *), double x, estimate *e)
{
    double low;
    double error;
    double high = stage(x, &low, &error);
    *e = (estimate){high, low - error, low + error, 0, false};
    round_estimate(high, low, error, &e->undecided);
    return true;
}

static bool run_scaled_stage(double (*stage)(double, double *, double *, uint64_t *), double x,
                             estimate *e)
{
    double low;
    double error;
    uint64_t power;
    double high = stage(x, &low, &error, &power);
    int exponent = (int)((int64_t)(power - F64_ONE_BITS) >> 52);
    *e = (estimate){high, low - error, low + error, exponent, false};
    round_scaled_estimate(high, low, error, power, &e->undecided);
    return true;
}

static bool rsqrt_stage(double x, estimate *e)
{
    return x >= RSQRT_SMALLEST && x <= DBL_MAX && run_stage(rsqrt_estimate, x, e);
}

static bool exp_stage(double x, estimate *e)
{
    return x >= EXP_ZERO_LIMIT && x <= EXP_FINITE_LIMIT && run_scaled_stage(exp_estimate, x, e);
}

static bool expm1_stage(double x, estimate *e)
{
    bool inside = x >= -40 && x <= 710 && fabs(x) >= 0x1p-54 && run_stage(expm1_estimate, x, e);
    e->exponent = 1;
    return inside;
}

static double log_estimate_of(double x, double *low, double *error)
{
    return log_estimate(log_normalized_bits(x), low, error);
}

static bool log_stage(double x, estimate *e)
{
    return x > 0 && x <= DBL_MAX && run_stage(log_estimate_of, x, e);
}

static bool log1p_stage(double x, estimate *e)
{
    return x > -1 && x <= DBL_MAX && fabs(x) >= 0x1p-54 && run_stage(log1p_estimate, x, e);
}

static bool sigmoid_stage(double x, estimate *e)
{
    return x >= EXP_ZERO_LIMIT && x <= 40 && run_scaled_stage(sigmoid_estimate, x, e);
}

static bool tanh_stage(double x, estimate *e)
{
    return x >= 0x1p-27 && x <= TANH_ONE_LIMIT && run_stage(tanh_estimate, x, e);
}

static long double long_rsqrt(long double x)
{
    return 1 / sqrtl(x);
}

static long double long_sigmoid(long double x)
{
    return 1 / (1 + expl(-x));
}

const subject SUBJECTS[SUBJECT_COUNT] = {
    {"sqrt", sqrtl, NULL, 0, 16, {DBL_MIN, DBL_MAX, 2, 4}},
    {"rsqrt", long_rsqrt, rsqrt_stage, 0, 16, {DBL_MIN, DBL_MAX, 0x1p-1000, 4}},
    {"exp",
     expl,
     exp_stage,
     -747,
     711,
     {-745.1332191019412, -708.3964185322641, 708, 709.782712893384}},
    {"expm1",
     expm1l,
     expm1_stage,
     -45,
     45,
     {-37.42994775023705, 0.0013538, -0.0013538, 709.782712893384}},
    {"log", logl, log_stage, 0, 4, {DBL_MIN, DBL_MAX, 0x1.6a8p-1, 1 - 3.0 / 1024}},
    {"log1p", log1pl, log1p_stage, -1, 4, {-1, DBL_MAX, 0x1p-10, -0x1p-10}},
    {"sigmoid",
     long_sigmoid,
     sigmoid_stage,
     -747,
     45,
     {-745.1332191019412, -708.3964185322641, -88.72283911167299, 37.42994775023705}},
    {"tanh",
     tanhl,
     tanh_stage,
     -21,
     21,
     {0x1p-27, 0.0006769, 18.714973875118524, 19.061547465398494}},
};

const subject *subject_find(const char *name)
{
    for (size_t i = 0; i < SUBJECT_COUNT; i++)
        if (strcmp(SUBJECTS[i].name, name) == 0)
            return &SUBJECTS[i];
    return NULL;
}

/* Uniform in [0, 1). */
static double unit(rng *r)
{
    return (double)(rng_next(r) >> 1) * 0x1p-63;
}

/* Either sign, up to 2^-k in size, with k uniform below `scales`. */
static double offset(rng *r, uint64_t scales)
{
    int k = (int)rng_below(r, scales);
    return ldexp(2 * unit(r) - 1, -k);
}

/* Short series of such numbers are exact, so the next term alone breaks a tie. */
static double few_bits(rng *r)
{
    int width = 1 + (int)rng_below(r, 26);
    int scale = 26 + (int)rng_below(r, 50);
    return ldexp(rint(ldexp(offset(r, 1), width)), -scale);
}

static double any_input(const subject *s, rng *r)
{
    switch (rng_below(r, 16)) {
    case 0:
        return sbi_f64_of_bits(input_any(r, SB_F64));
    case 1:
        return sbi_f64_of_bits(rng_next(r));
    case 2:
        return few_bits(r);
    case 3:
        return 1 + few_bits(r);
    case 4:
    case 5:
        return sbi_f64_of_bits(input_scaled(r, SB_F64, 60));
    case 6:
        return offset(r, 16);
    case 7:
    case 8:
        return 1 + offset(r, 54);
    case 9:
    case 10:
    case 11: {
        double edge = s->edges[rng_below(r, SUBJECT_EDGES)];
        return edge * (1 + offset(r, 54));
    }
    case 12:
        return 10 * offset(r, 1);
    default:
        return s->low + (s->high - s->low) * unit(r);
    }
}

double subject_input(const subject *s, rng *r)
{
    double x = any_input(s, r);
    bool outside_domain = s->low >= -1 && x < s->low;
    return outside_domain && rng_below(r, 16) != 0 ? -x : x;
}

bool subject_is_undecided(const subject *s, double x)
{
    estimate e;
    return s->first_stage != NULL && s->first_stage(x, &e) && e.undecided;
}

const subject *subject_read_case(FILE *file, uint64_t *input, uint64_t *result)
{
    char line[256];
    do {
        if (fgets(line, sizeof line, file) == NULL)
            return NULL;
    } while (line[0] == '#' || line[0] == '\n');

    char name[16];
    char words[2][20];
    char *ends[2];
    if (sscanf(line, "%15s f64 %19s %19s", name, words[0], words[1]) == 3) {
        *input = strtoull(words[0], &ends[0], 16);
        *result = strtoull(words[1], &ends[1], 16);
        if (*ends[0] == '\0' && *ends[1] == '\0' && subject_find(name) != NULL)
            return subject_find(name);
    }
    (void)fprintf(stderr, "expected FUNCTION f64 INPUT RESULT, not: %s\n", line);
    exit(2);
}
