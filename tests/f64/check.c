/* MPFR takes microseconds, so the C library's long double functions screen the results first. A
 * result passes the screen only if it keeps its promise for every value within SCREEN_ERROR of the
 * long double one. MPFR judges all others, and one in AUDIT_STEP of those that pass, to catch a
 * screen that is wrong. */
#include "check.h"

#include "judge.h"
#include "src/base/formats.h"
#include "targets.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

enum { AUDIT_STEP = 64, FAULTS_SHOWN = 10 };

static void report(const sb_kernel *kernel, size_t i, double x, double y, verdict found, tally *t)
{
    char message[JUDGE_MESSAGE_BYTES];
    judge_describe(message, kernel, (operands){sbi_bits_of_f64(x), 0}, sbi_bits_of_f64(y), found);
    if (t->faults++ < FAULTS_SHOWN)
        (void)fprintf(stderr, "position %zu: %s\n", i, message);
}

static void run(const sb_kernel *kernel, size_t n, const double *x, double *y)
{
    ((void (*)(size_t, const double *, double *))kernel->contiguous)(n, x, y);
}

/* Leaves the best target's results in y. */
static void run_on_every_target(const sb_kernel *kernel, size_t n, const double *x, double *y,
                                tally *t)
{
    double other[CHECK_BATCH];
    run(kernel, n, x, y);
    for (size_t target = 0; use_target(target); target++) {
        run(kernel, n, x, other);
        for (size_t i = 0; i < n; i++) {
            if (sbi_bits_of_f64(other[i]) != sbi_bits_of_f64(y[i]))
                report(kernel, i, x[i], other[i],
                       (verdict){"targets differ", sbi_bits_of_f64(y[i]), 0}, t);
        }
    }
}

/* An upper bound on y's error in ULP; infinite where only the oracle can tell. */
static double screened_error(double y, long double value)
{
    if (!isfinite(y) || !isfinite(value) || value == 0 || !signbit(y) != !signbit(value))
        return INFINITY;
    long double margin = fabsl(value) * SCREEN_ERROR;
    /* The last place of the least that the true value may be, from a double just below that. */
    double size = (double)((fabsl(value) - margin) * (1 - DBL_EPSILON));
    double binade = sbi_f64_of_bits(sbi_bits_of_f64(size) >> 52 << 52);
    if (size > DBL_MAX)
        return INFINITY;
    return (double)((fabsl(y - value) + margin) / fmax(binade, DBL_MIN) / DBL_EPSILON);
}

static bool screen_passes(const sb_kernel *kernel, double y, long double value, const tally *t)
{
    if (kernel->result_class == SB_FAST)
        return screened_error(y, value) <= fmin(t->fast_ulp, kernel->max_ulp);
    uint64_t bits = sbi_bits_of_f64(y);
    if (isnan(value))
        return bits == SBI_NAN_F64;
    return sbi_bits_of_f64((double)(value * (1 - SCREEN_ERROR))) == bits &&
           sbi_bits_of_f64((double)(value * (1 + SCREEN_ERROR))) == bits;
}

static void check_results(const sb_kernel *kernel, size_t n, const double *x, const double *y,
                          const long double *values, const double *nearest, tally *t)
{
    const oracle_function *function = oracle_find(kernel->function);
    for (size_t i = 0; i < n; i++) {
        bool is_nearest = nearest != NULL && sbi_bits_of_f64(y[i]) == sbi_bits_of_f64(nearest[i]);
        if (i % AUDIT_STEP != 0 && (is_nearest || screen_passes(kernel, y[i], values[i], t)))
            continue;
        t->by_mpfr++;
        verdict found =
            judge(kernel, function, (operands){sbi_bits_of_f64(x[i]), 0}, sbi_bits_of_f64(y[i]));
        if (found.fault != NULL)
            report(kernel, i, x[i], y[i], found, t);
        if (found.ulp > t->fast_ulp) {
            t->fast_ulp = found.ulp;
            t->fast_input = x[i];
        }
    }
}

static const sb_kernel *kernel_of(const subject *s, const char *suffix)
{
    char name[32];
    (void)snprintf(name, sizeof name, "%s%s", s->name, suffix);
    return sb_find_kernel(name);
}

void check_batch(const subject *s, size_t n, const double *x, const uint64_t *expected, tally *t)
{
    long double values[CHECK_BATCH] = {0};
    for (size_t i = 0; i < n; i++)
        values[i] = s->approximate(x[i]);
    t->inputs += n;

    const sb_kernel *rounded = kernel_of(s, "_f64");
    double nearest[CHECK_BATCH];
    run_on_every_target(rounded, n, x, nearest, t);
    check_results(rounded, n, x, nearest, values, NULL, t);
    for (size_t i = 0; expected != NULL && i < n; i++) {
        if (sbi_bits_of_f64(nearest[i]) != expected[i])
            report(rounded, i, x[i], nearest[i], (verdict){"not as listed", expected[i], 0}, t);
    }

    const sb_kernel *fast = kernel_of(s, "_fast_f64");
    if (fast != NULL) {
        double y[CHECK_BATCH];
        run_on_every_target(fast, n, x, y, t);
        check_results(fast, n, x, y, values, nearest, t);
    }
}

void check_seeded(const subject *s, uint64_t count, tally *t)
{
    rng r = {64};
    double x[CHECK_BATCH];
    while (count > 0) {
        size_t n = count < CHECK_BATCH ? count : CHECK_BATCH;
        for (size_t i = 0; i < n; i++)
            x[i] = subject_input(s, &r);
        check_batch(s, n, x, NULL, t);
        count -= n;
    }
}
