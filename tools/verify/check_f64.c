/* f64 results against the C library's long double functions, since MPFR takes microseconds. A
 * result passes only if it keeps its promise for every value within LONG_DOUBLE_ERROR of theirs. */
#include "check.h"

#include <math.h>

static bool is_nearest(uint64_t got, long double value)
{
    if (isnan(value))
        return got == element_format_of(SB_F64).nan;
    double ends[] = {(double)(value * (1 - LONG_DOUBLE_ERROR)),
                     (double)(value * (1 + LONG_DOUBLE_ERROR))};
    return element_load(sizeof *ends, ends, 0) == got && element_load(sizeof *ends, ends, 1) == got;
}

/* An upper bound of y's error in ULP; infinite where only the oracle can tell. */
static double error_bound(double y, long double value)
{
    if (!isfinite(y) || !isfinite(value) || value == 0 || !signbit(y) != !signbit(value))
        return INFINITY;
    long double margin = fabsl(value) * LONG_DOUBLE_ERROR;
    /* The last place of the least that the true value may be, from a double just below that. */
    double size = (double)((fabsl(value) - margin) * (1 - DBL_EPSILON));
    if (size > DBL_MAX)
        return INFINITY;
    double binade = ldexp(1, ilogb(fmax(size, DBL_MIN)));
    return (double)((fabsl(y - value) + margin) / binade / DBL_EPSILON);
}

bool screen_passes_f64(const checker *c, operands in, uint64_t got)
{
    const plan *p = c->plan;
    const double_function *f = p->doubles;
    if (!f->of_one && !f->of_two)
        return false;
    double x = element_to_double(SB_F64, in.a);
    long double value = f->of_one ? f->of_one(x) : f->of_two(x, element_to_double(SB_F64, in.b));
    if (is_nearest(got, value))
        return true;
    /* The oracle measures each fast result that may break a promise or set a record. */
    double y = element_to_double(SB_F64, got);
    return p->kernel->result_class == SB_FAST && x != 0 && isfinite(x) &&
           is_in_range(p->laws, x, y) &&
           error_bound(y, value) <= fmin(c->worst_ulp, p->kernel->max_ulp);
}
