/* f32 results against the screen's enclosures. The first loop of each check has no branch, so that
 * it vectorises; the second runs only for a block with an input in doubt. */
#include "check.h"

#include <math.h>

enum { AUDIT_ONE_BLOCK_IN = 251 };

static const uint32_t SIGN = 0x80000000;
static const uint32_t INFINITY_BITS = 0x7f800000;
static const uint32_t NAN_BITS = 0x7fc00000;

/* The measured maximum error is at most this far below the true one. */
static const double ULP_SLACK = 0x1p-12;

static inline uint32_t bits_of(float value)
{
    return (uint32_t)element_load(sizeof value, &value, 0);
}

/* Compares one enclosure with the oracle, so that a wrong screen cannot go unnoticed. */
static void audit(checker *c, const block *b, const enclosures *e, size_t i)
{
    MPFR_DECL_INIT(x, 24);
    MPFR_DECL_INIT(y, 64);
    oracle_set(x, SB_F32, b->a.u32[i]);
    oracle_value(c->plan->function, y, x, NULL);
    double truth = mpfr_get_d(y, MPFR_RNDN);
    double value = e->value[i];
    bool both_overflow = truth * value > 0 && fmin(fabs(truth), fabs(value)) > 0x1p129;
    if (isinf(e->margin[i]) || (isnan(truth) && isnan(value)) || both_overflow ||
        fabs(truth - value) <= e->margin[i] + 0x1p-165)
        return;
    verdict found = {"the verifier's own screen is wrong here", bits_of((float)truth), 0};
    report_fault(c->tally, c->plan->kernel, block_operands(b, c->plan, i), b->y.u32[i], found);
}

static void enclose(checker *c, const block *b, enclosures *e)
{
    screen_block(c->screen, b, e);
    uint64_t number = b->first / BLOCK;
    if (number % AUDIT_ONE_BLOCK_IN == 0)
        audit(c, b, e, number % b->n);
}

static inline uint32_t rounding_doubt(const block *b, const enclosures *e, size_t i)
{
    uint32_t low = bits_of((float)(e->value[i] - e->margin[i]));
    uint32_t high = bits_of((float)(e->value[i] + e->margin[i]));
    return (low ^ b->y.u32[i]) | (high ^ b->y.u32[i]);
}

void check_rounded_f32(checker *c, const block *b)
{
    enclosures e;
    enclose(c, b, &e);
    uint32_t doubt = 0;
    for (size_t i = 0; i < b->n; i++)
        doubt |= rounding_doubt(b, &e, i);
    for (size_t i = 0; doubt && i < b->n; i++) {
        if (rounding_doubt(b, &e, i)) {
            audit(c, b, &e, i);
            check_by_oracle(c, b, i);
        }
    }
}

static inline double least(double a, double b)
{
    return a < b ? a : b;
}

/* An upper bound of the error in ULP; NaN for a NaN. */
static inline double error_bound(float got, double value, double margin)
{
    double truth = fabs(value);
    double result = least(0x1p128, fabs((double)got));
    double error = fabs(result - least(isinf(got) ? 0x1p128 : INFINITY, truth)) + margin;

    double smallest = truth - margin > 0x1p-126 ? truth - margin : 0x1p-126;
    uint64_t binade = element_load(sizeof smallest, &smallest, 0) & UINT64_C(0x7ff) << 52;
    double per_ulp;
    element_store(sizeof per_ulp, &per_ulp, 0, ((UINT64_C(2046) + 23) << 52) - binade);
    return error * per_ulp;
}

/* Marks with an infinite error each result whose sign or range is in doubt, and clears the error of
 * each right NaN. Returns the largest error. */
static double bound_errors(const block *b, const enclosures *e, unsigned laws,
                           elements *restrict errors)
{
    uint32_t fixed_limit = (laws & GATED) ? 0 : bits_of((laws & WITHIN_ONE) ? 1 : INFINITY);
    uint32_t input_limit = (laws & GATED) ? ~SIGN : 0;
    uint32_t largest = 0;
    size_t n = b->n;
    for (size_t i = 0; i < n; i++)
        errors->f32[i] = (float)error_bound(b->y.f32[i], e->value[i], e->margin[i]);
    for (size_t i = 0; i < n; i++) {
        uint32_t got = b->y.u32[i];
        uint32_t truth = bits_of((float)e->value[i]);
        uint32_t error = errors->u32[i];
        uint32_t limit = fixed_limit | (b->a.u32[i] & input_limit);
        error |= ((got ^ truth) | (limit - (got & ~SIGN))) & SIGN;
        error = error > INFINITY_BITS ? INFINITY_BITS : error;
        error *= ((truth ^ NAN_BITS) | (got ^ NAN_BITS)) != 0;
        errors->u32[i] = error;
        largest = error > largest ? error : largest;
    }
    return element_to_double(SB_F32, largest);
}

static inline uint32_t negated(uint32_t result)
{
    return result == NAN_BITS ? result : result ^ SIGN;
}

static void check_odd(checker *c, const block *b)
{
    uint32_t mirror[BLOCK];
    size_t n = b->n;
    for (size_t i = 0; i < BLOCK; i++)
        mirror[i] = b->a.u32[i] ^ SIGN;
    sb_apply(c->plan->kernel, n, mirror, 1, mirror, 1);
    uint32_t differences = 0;
    for (size_t i = 0; i < n; i++)
        differences |= mirror[i] ^ negated(b->y.u32[i]);
    for (size_t i = 0; differences && i < n; i++)
        if (mirror[i] != negated(b->y.u32[i]))
            report_fault(c->tally, c->plan->kernel, (operands){b->a.u32[i] ^ SIGN, 0}, mirror[i],
                         (verdict){"not odd", negated(b->y.u32[i]), 0});
}

/* The oracle measures each result that may break the bound or set a record. */
static double error_of_interest(const checker *c)
{
    return least(fmax(c->worst_ulp, 0.5) + ULP_SLACK, c->plan->kernel->max_ulp - 0x1p-20);
}

void check_fast_f32(checker *c, const block *b)
{
    if ((c->plan->laws & ODD) && b->a.u32[0] < SIGN)
        check_odd(c, b);

    enclosures e;
    elements errors;
    enclose(c, b, &e);
    if (bound_errors(b, &e, c->plan->laws, &errors) <= error_of_interest(c))
        return;
    for (size_t i = 0; i < b->n; i++) {
        if (errors.f32[i] > error_of_interest(c)) {
            audit(c, b, &e, i);
            check_by_oracle(c, b, i);
        }
    }
}
