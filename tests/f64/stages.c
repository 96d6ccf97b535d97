/* Compiles the kernels' stages on the plain C lanes, which every target matches. */
#include "stages.h"

#define LANES_DEPTH 1
#include "kernels/f64/all.h"
#include "kernels/functions.h"

static bool record(estimate *e, double high, double low, double error)
{
    *e = (estimate){high, low - error, low + error, 0, false};
    round_estimate(high, low, error, &e->open);
    return true;
}

static bool record_scaled(estimate *e, double high, double low, double error, uint64_t power)
{
    record(e, high, low, error);
    e->exponent = (int)((int64_t)(power - F64_ONE_BITS) >> 52);
    round_scaled_estimate(high, low, error, power, &e->open);
    return true;
}

/* For an estimate of the result's size. */
static bool negated_if(bool negative, estimate *e)
{
    if (negative)
        *e = (estimate){-e->high, -e->above, -e->below, e->exponent, e->open};
    return true;
}

static bool run_stage(estimator *stage, double x, estimate *e)
{
    double low;
    double error;
    double high = stage(x, &low, &error);
    return record(e, high, low, error);
}

static bool run_scaled_stage(scaled_estimator *stage, double x, estimate *e)
{
    double low;
    double error;
    uint64_t power;
    double high = stage(x, &low, &error, &power);
    return record_scaled(e, high, low, error, power);
}

static bool run_log_stage(log_estimator *stage, double x, estimate *e)
{
    double low;
    double error;
    double high = stage(log_normalized_bits(x), &low, &error);
    return record(e, high, low, error);
}

static bool run_gated_stage(scaled_estimator *stage, double x, estimate *e)
{
    return x != 0 && run_scaled_stage(stage, x, e) && negated_if(x < 0, e);
}

/* How a function's estimate runs, and from where to where the kernel uses it. */
#define STAGE(f, run, from, to)                                                                    \
    static bool f##_stage(const double *x, estimate *e)                                            \
    {                                                                                              \
        return *x >= (from) && *x <= (to) && run(f##_estimate, *x, e);                             \
    }

static const double BELOW_ONE = 1 - DBL_EPSILON / 2;

STAGE(rsqrt, run_stage, RSQRT_SMALLEST, DBL_MAX)
STAGE(cbrt, run_stage, 0x1p-374, 0x1p424)
STAGE(exp, run_scaled_stage, EXP_ZERO_LIMIT, EXP_FINITE_LIMIT)
STAGE(exp2, run_scaled_stage, -1076, 1024)
STAGE(exp10, run_scaled_stage, -324, 309)
STAGE(log, run_log_stage, DBL_TRUE_MIN, DBL_MAX)
STAGE(log2, run_log_stage, DBL_TRUE_MIN, DBL_MAX)
STAGE(log10, run_log_stage, DBL_TRUE_MIN, DBL_MAX)
STAGE(sin, run_stage, ROUNDS_TO_X, DBL_MAX)
STAGE(cos, run_stage, ROUNDS_TO_X, DBL_MAX)
STAGE(tan, run_stage, ROUNDS_TO_X, DBL_MAX)
STAGE(asin, run_stage, ROUNDS_TO_X, BELOW_ONE)
STAGE(acos, run_stage, -BELOW_ONE, BELOW_ONE)
STAGE(atan, run_stage, ROUNDS_TO_X, ATAN_LIMIT)
STAGE(sinh, run_scaled_stage, ROUNDS_TO_X, HYPERBOLIC_OVERFLOWS)
STAGE(cosh, run_scaled_stage, ROUNDS_TO_X, HYPERBOLIC_OVERFLOWS)
STAGE(tanh, run_stage, ROUNDS_TO_X, TANH_ONE_LIMIT)
STAGE(asinh, run_stage, ROUNDS_TO_X, DBL_MAX)
STAGE(acosh, run_stage, 1 + DBL_EPSILON, DBL_MAX)
STAGE(atanh, run_stage, ROUNDS_TO_X, BELOW_ONE)
STAGE(erf, run_scaled_stage, DBL_TRUE_MIN, ERF_ONE_LIMIT)
STAGE(erfc, run_scaled_stage, -ERF_ONE_LIMIT, ERFC_ZERO_LIMIT)
STAGE(erfinv, run_scaled_stage, DBL_TRUE_MIN, BELOW_ONE)
STAGE(sigmoid, run_scaled_stage, EXP_ZERO_LIMIT, 40)
STAGE(softplus, run_scaled_stage, EXP_ZERO_LIMIT, SOFTPLUS_LIMIT)
STAGE(silu, run_gated_stage, -753, 40)
STAGE(gelu, run_gated_stage, -38.6, 8.5)
STAGE(gelu_tanh, run_gated_stage, -21.6, 7.5)
STAGE(mish, run_gated_stage, -753, 20)

static bool expm1_stage(const double *x, estimate *e)
{
    bool inside = *x >= -40 && *x <= 710 && fabs(*x) >= 0x1p-54 && run_stage(expm1_estimate, *x, e);
    e->exponent = 1;
    return inside;
}

static bool log1p_stage(const double *x, estimate *e)
{
    return *x > -1 && *x <= DBL_MAX && fabs(*x) >= 0x1p-54 && run_stage(log1p_estimate, *x, e);
}

static bool lgamma_stage(const double *x, estimate *e)
{
    return *x <= LGAMMA_FINITE_LIMIT && !is_gamma_pole(*x) && *x != 1 && *x != 2 &&
           run_stage(lgamma_estimate, *x, e);
}

static bool tgamma_stage(const double *x, estimate *e)
{
    return *x > TGAMMA_ZERO_LIMIT && *x < TGAMMA_OVERFLOWS && !is_gamma_pole(*x) &&
           run_scaled_stage(tgamma_estimate, *x, e) && negated_if(gamma_is_negative(*x), e);
}

static double tgamma_last_f64(double x)
{
    return gamma_is_negative(x) ? -tgamma_size_last(x) : tgamma_size_last(x);
}

static bool digamma_stage(const double *x, estimate *e)
{
    return *x <= DBL_MAX && fabs(*x) >= DIGAMMA_TINY && !is_gamma_pole(*x) &&
           run_stage(digamma_estimate, *x, e);
}

static bool logit_stage(const double *x, estimate *e)
{
    return *x > 0 && *x < 1 && fabs(2 * *x - 1) >= ROUNDS_TO_X && run_stage(logit_estimate, *x, e);
}

static bool logsigmoid_stage(const double *x, estimate *e)
{
    return softplus_stage(&(double){-*x}, e) && negated_if(true, e);
}

static double logsigmoid_last_f64(double x)
{
    return -softplus_last_f64(-x);
}

static bool pow_stage(const double *x, estimate *e)
{
    if (!(x[0] > 0 && x[0] <= DBL_MAX && fabs(x[1]) <= 0x1p100))
        return false;
    double low;
    double error;
    double exponent;
    uint64_t power;
    double high = pow_estimate(log_normalized_bits(x[0]), x[1], &low, &error, &power, &exponent);
    return fabs(exponent) <= 750 && record_scaled(e, high, low, error, power);
}

static bool atan2_stage(const double *x, estimate *e)
{
    double rise = fabs(x[0]);
    double run = fabs(x[1]);
    if (!isfinite(rise) || !isfinite(run))
        return false;
    moderate_point(&rise, &run);
    double low;
    double error;
    double high = angle_estimate(rise, run, has_minus(x[1]), &low, &error);
    return rise > 0 && run > 0 && record(e, high, low, error) && negated_if(x[0] < 0, e);
}

static bool hypot_stage(const double *x, estimate *e)
{
    if (!isfinite(x[0]) || !isfinite(x[1]))
        return false;
    double most = fmax(fabs(x[0]), fabs(x[1]));
    double scale = moderating_scale(most);
    double low;
    double error;
    double high = hypot_estimate(most * scale, fmin(fabs(x[0]), fabs(x[1])) * scale, &low, &error);
    return record_scaled(e, high, low, error, bits_of(1 / scale));
}

static bool logaddexp_stage(const double *x, estimate *e)
{
    if (!(fabs(x[0] - x[1]) <= LOGADDEXP_REACH))
        return false;
    double low;
    double error;
    double high = logaddexp_estimate(fmax(x[0], x[1]), fmin(x[0], x[1]), &low, &error);
    return record(e, high, low, error);
}

#define sqrt_stage NULL
#define sqrt_last_f64 NULL
#define minimum_stage NULL
#define minimum_last_f64 NULL
#define maximum_stage NULL
#define maximum_last_f64 NULL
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
