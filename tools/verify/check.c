#include "check.h"

#include <math.h>

enum { FAULTS_SHOWN = 12, UNSCREENED_ONE_IN = 1021, UNSCREENED_F64_ONE_IN = 64 };

void report_fault(tally *t, const sb_kernel *kernel, operands in, uint64_t got, verdict found)
{
    if (atomic_fetch_add(&t->faults, 1) >= FAULTS_SHOWN || !t->log)
        return;
    char message[JUDGE_MESSAGE_BYTES];
    judge_describe(message, kernel, in, got, found);
    (void)fprintf(t->log, "  %s\n", message);
}

static bool is_conversion(const sb_kernel *kernel)
{
    return kernel->input_type != kernel->output_type;
}

void check_by_oracle(checker *c, const block *b, size_t i)
{
    const plan *p = c->plan;
    operands in = block_operands(b, p, i);
    uint64_t got = block_result(b, p, i);
    verdict found = judge(p->kernel, p->function, in, got);
    atomic_fetch_add(&c->tally->consulted, 1);
    if (!found.fault && p->given && found.nearest != p->given[b->first + i].result)
        found = (verdict){"MPFR's result is not the file's", p->given[b->first + i].result, 0};
    if (found.fault)
        report_fault(c->tally, p->kernel, in, got, found);

    double score = found.ulp;
    c->worst_ulp = fmax(c->worst_ulp, found.ulp);
    bool screened = p->kind == PLAN_F32 || p->kernel->arity == 2;
    if (screened && p->kernel->result_class != SB_FAST && !is_conversion(p->kernel))
        score = oracle_hardness(p->function, p->kernel->output_type, in.a, in.b);
    if (score > c->hardest.score)
        c->hardest = (scored){score, in};
}

static uint64_t converted(const checker *c, const block *b, size_t i)
{
    const plan *p = c->plan;
    return oracle_result(p->function, SB_F32, p->kernel->output_type, b->a.u32[i], 0);
}

/* Rounding is monotonic, so inputs between two that round alike round to the same. */
static void check_narrowing_f32(checker *c, const block *b)
{
    uint64_t at_end = converted(c, b, b->n - 1);
    for (size_t first = 0; first < b->n;) {
        uint64_t expected = converted(c, b, first);
        size_t last = expected == at_end ? b->n - 1 : first;
        for (size_t past = b->n - 1; last + 1 < past;) {
            size_t middle = (last + past) / 2;
            *(converted(c, b, middle) == expected ? &last : &past) = middle;
        }
        uint16_t differences = 0;
        for (size_t i = first; i <= last; i++)
            differences |= b->y.u16[i] ^ (uint16_t)expected;
        for (size_t i = first; differences && i <= last; i++)
            if (b->y.u16[i] != expected)
                check_by_oracle(c, b, i);
        first = last + 1;
    }
}

static void check_widening_f32(checker *c, const block *b)
{
    uint64_t nan = element_format_of(SB_F64).nan;
    for (size_t i = 0; i < b->n; i++) {
        double x = b->a.f32[i];
        if (b->y.u64[i] != (isnan(x) ? nan : element_load(sizeof x, &x, 0)))
            check_by_oracle(c, b, i);
    }
}

/* libm's double result, with a margin of 64 times its last place or more. */
typedef double estimator(double a, double b, double *margin);

static double with_margin(double value, double *margin)
{
    *margin = isfinite(value) ? fabs(value) * 0x1p-46 : 0;
    return value;
}

static double estimate_pow(double a, double b, double *margin)
{
    return with_margin(pow(a, b), margin);
}

static double estimate_atan2(double a, double b, double *margin)
{
    return with_margin(atan2(a, b), margin);
}

static double estimate_hypot(double a, double b, double *margin)
{
    return with_margin(hypot(a, b), margin);
}

/* The margin follows the terms, not their sum; exp magnifies the rounding of the distance. */
static double estimate_logaddexp(double a, double b, double *margin)
{
    double distance = fabs(a - b);
    double excess = distance > 700 ? 0 : log1p(exp(-distance));
    *margin = (fabs(fmax(a, b)) + excess * (1 + distance)) * 0x1p-46;
    return fmax(a, b) + excess;
}

static double estimate_minimum(double a, double b, double *margin)
{
    *margin = 0;
    return isnan(a) || a < b || (a == b && signbit(a)) ? a : b;
}

static double estimate_maximum(double a, double b, double *margin)
{
    return -estimate_minimum(-a, -b, margin);
}

static estimator *estimator_for(const char *function)
{
    static const struct {
        const char *function;
        estimator *estimate;
    } estimators[] = {{"pow", estimate_pow},         {"atan2", estimate_atan2},
                      {"hypot", estimate_hypot},     {"logaddexp", estimate_logaddexp},
                      {"minimum", estimate_minimum}, {"maximum", estimate_maximum}};
    for (size_t i = 0; i < sizeof estimators / sizeof *estimators; i++)
        if (strcmp(estimators[i].function, function) == 0)
            return estimators[i].estimate;
    return NULL;
}

static bool estimate_agrees(estimator *estimate, sb_type type, operands in, uint64_t got)
{
    double margin;
    double value = estimate(element_to_double(type, in.a), element_to_double(type, in.b), &margin);
    if (isnan(margin))
        return false;
    if (isnan(value))
        return got == element_format_of(type).nan;
    /* Subtracting keeps the sign of a zero when the margin is zero. */
    return element_from_double(type, value - margin) == got &&
           element_from_double(type, -(-value - margin)) == got;
}

static bool screen_passes(const checker *c, estimator *estimate, const block *b, size_t i)
{
    const plan *p = c->plan;
    uint64_t index = b->first + i;
    operands in = block_operands(b, p, i);
    uint64_t got = block_result(b, p, i);
    if (p->doubles)
        return index % UNSCREENED_F64_ONE_IN != 0 && screen_passes_f64(c, in, got);
    return estimate && index % UNSCREENED_ONE_IN != 0 &&
           estimate_agrees(estimate, p->kernel->input_type, in, got);
}

/* Only seeded inputs are screened; and some of those go to the oracle too, to catch a screen that
 * is wrong. */
static void check_listed(checker *c, const block *b)
{
    const plan *p = c->plan;
    estimator *estimate = estimator_for(p->kernel->function);
    uint64_t first_seeded = p->given ? p->count : case_special_count(p->kernel) + p->constructed;
    for (size_t i = 0; i < b->n; i++)
        if (b->first + i < first_seeded || !screen_passes(c, estimate, b, i))
            check_by_oracle(c, b, i);
}

void check_block(checker *c, const block *b)
{
    const sb_kernel *kernel = c->plan->kernel;
    if (c->plan->kind != PLAN_F32)
        check_listed(c, b);
    else if (kernel->output_type == SB_F64)
        check_widening_f32(c, b);
    else if (is_conversion(kernel))
        check_narrowing_f32(c, b);
    else if (kernel->result_class == SB_FAST)
        check_fast_f32(c, b);
    else
        check_rounded_f32(c, b);
}
