/* One attempt at a truncated normal, by rejection, after Robert, "Simulation of truncated normal
 * variables". The interval [alpha, beta] counts deviations, and is mirrored so that |alpha| <=
 * beta.
 *
 * Each attempt proposes z, and keeps it with the probability e^-cost: that is, if an exponential
 * variate is at least the cost. Whatever the interval, one of three proposals succeeds at least
 * four times in ten. Two of them find the distance d = z - alpha from the nearer bound, which keeps
 * its precision far out in a tail.
 */
#ifndef SBI_KERNELS_RANDOM_TRUNCATED_H
#define SBI_KERNELS_RANDOM_TRUNCATED_H

#include "kernels/random/real_f64.h"
#include "kernels/random/truncation.h"

/* Returns z or d, and sets *kept. */
SBI_INLINE vf64 propose(const sbi_truncation *t, vu64 a, vu64 b, m64 *kept)
{
    if (t->proposal == SBI_PROPOSE_NORMAL) {
        vf64 unused;
        vf64 z = normal_pair_f64(a, b, &unused);
        *kept = both(ge(z, t->alpha), le(z, t->beta));
        return z;
    }

    vf64 budget = exponential_f64(b);
    if (t->proposal == SBI_PROPOSE_UNIFORM) {
        /* The cost is z^2 / 2, less its least value on the interval. */
        double at_alpha = t->alpha < 0 ? 0.5 * t->alpha * t->alpha : 0.0;
        vf64 d = mul(unit_f64(a), t->width);
        *kept = ge(budget, mul_add(d, mul_add(d, 0.5, t->alpha), at_alpha));
        return d;
    }

    /* For an exponential of any rate, the cost is (z - rate)^2 / 2. This one is near the best. */
    double gap = 1 / (t->alpha + 1);
    vf64 d = divide(exponential_f64(a), t->alpha + gap);
    vf64 miss = sub(d, gap);
    *kept = both(le(d, t->width), ge(budget, mul(mul(miss, 0.5), miss)));
    return d;
}

/* NaN where the attempt fails. */
SBI_INLINE vf64 truncated_attempt(const sbi_truncation *t, vu64 a, vu64 b)
{
    m64 kept;
    vf64 y = mul_add(propose(t, a, b, &kept), t->step, t->origin);
    return choose(kept, lesser(greater(y, t->low), t->high), (double)NAN);
}

#endif
