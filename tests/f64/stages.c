/* Compiles the kernels' stages on the plain C lanes, which every target matches. */
#include "stages.h"

#define LANES_DEPTH 1
#include "kernels/f64/exp.h"
#include "kernels/f64/expm1.h"
#include "kernels/f64/log.h"
#include "kernels/f64/log1p.h"
#include "kernels/f64/roots.h"
#include "kernels/f64/sigmoid.h"
#include "kernels/f64/tanh.h"
#include "kernels/functions.h"

static bool run_stage(double (*stage)(double, double *, double *), double x, estimate *e)
{
    double low;
    double error;
    double high = stage(x, &low, &error);
    *e = (estimate){high, low - error, low + error, 0, false};
    round_estimate(high, low, error, &e->open);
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
    round_scaled_estimate(high, low, error, power, &e->open);
    return true;
}

static bool rsqrt_stage(const double *x, estimate *e)
{
    return *x >= RSQRT_SMALLEST && *x <= DBL_MAX && run_stage(rsqrt_estimate, *x, e);
}

static bool exp_stage(const double *x, estimate *e)
{
    return *x >= EXP_ZERO_LIMIT && *x <= EXP_FINITE_LIMIT && run_scaled_stage(exp_estimate, *x, e);
}

static bool expm1_stage(const double *x, estimate *e)
{
    bool inside = *x >= -40 && *x <= 710 && fabs(*x) >= 0x1p-54 && run_stage(expm1_estimate, *x, e);
    e->exponent = 1;
    return inside;
}

static double log_estimate_of(double x, double *low, double *error)
{
    return log_estimate(log_normalized_bits(x), low, error);
}

static bool log_stage(const double *x, estimate *e)
{
    return *x > 0 && *x <= DBL_MAX && run_stage(log_estimate_of, *x, e);
}

static bool log1p_stage(const double *x, estimate *e)
{
    return *x > -1 && *x <= DBL_MAX && fabs(*x) >= 0x1p-54 && run_stage(log1p_estimate, *x, e);
}

static bool sigmoid_stage(const double *x, estimate *e)
{
    return *x >= EXP_ZERO_LIMIT && *x <= 40 && run_scaled_stage(sigmoid_estimate, *x, e);
}

static bool tanh_stage(const double *x, estimate *e)
{
    return *x >= 0x1p-27 && *x <= TANH_ONE_LIMIT && run_stage(tanh_estimate, *x, e);
}

#define sqrt_stage NULL
#define sqrt_last_f64 NULL
#define LAST_1(stage) stage, NULL
#define LAST_2(stage) NULL, stage
#define ROW(f, arity, halves, has_f64, ...)                                                        \
    SBI_IF_##has_f64({#f "_f64", f##_stage, {LAST_##arity(f##_last_f64)}}, )

const stages *stages_at(size_t index)
{
    static const stages rows[] = {SBI_FUNCTIONS(ROW)};
    for (size_t i = 0; i < SBI_COUNT(rows); i++)
        if (rows[i].first != NULL && index-- == 0)
            return &rows[i];
    return NULL;
}

bool is_left_open(const stages *s, const double *x)
{
    estimate e;
    return s->first(x, &e) && e.open;
}
