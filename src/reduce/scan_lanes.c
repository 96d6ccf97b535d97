/* Lane unit: estimates of cumulative sums. */
#define LANES_DEPTH 1
#include "kernels/reduce/survey.h"

#include "src/reduce/loops.h"

/* Writes the rounded running sums from *sum on, and what each addition lost. Only the plain
 * additions depend on each other. Returns whether anything was lost. */
SBI_INLINE bool run_sums(size_t n, double *sum, const double *values, double *sums, double *lost)
{
    double before[SBI_TILE] SBI_ALIGNED;
    UNROLL(4)
    for (size_t i = 0; i < n; i++) {
        before[i] = *sum;
        *sum += values[i];
    }
    vf64 losses = splat(0.0);
    for (size_t i = 0; i < n; i += LANES) {
        vf64 loss;
        store(sums + i, two_sum(load(before + i), load(values + i), &loss));
        store(lost + i, loss);
        losses = bit_or(losses, loss);
    }
    return !all(eq(losses, 0.0));
}

static void fill(size_t n, double value, double *to)
{
    for (size_t i = 0; i < n; i += LANES)
        store(to + i, splat(value));
}

/* In short runs, so that the CPU adds one run's losses while it adds the next one's values. */
static void scan_along(size_t n, const double *values, sbi_estimate sum, sbi_estimates *prefixes)
{
    const size_t run = sbi_round_up(32, LANES), padded = sbi_round_up(n, LANES);
    for (size_t at = 0; at < padded; at += run) {
        size_t count = sbi_least(run, padded - at);
        double *lost = prefixes->error + at;
        if (!run_sums(count, &sum.hi, values + at, prefixes->hi + at, lost)) {
            fill(count, sum.lo, prefixes->lo + at);
        } else if (run_sums(count, &sum.lo, lost, prefixes->lo + at, lost)) {
            for (size_t i = 0; i < count; i++)
                lost[i] = sum.error += fabs(lost[i]);
            continue;
        }
        fill(count, sum.error, lost);
    }
}

static bool scan_across(size_t width, const double *values, const sbi_estimates *before,
                        sbi_estimates *after)
{
    vf64 errors = splat(0.0);
    for (size_t j = 0; j < width; j += LANES) {
        vf64 hi = load(before->hi + j);
        vf64 lo = load(before->lo + j);
        vf64 error = splat(0.0);
        m64 finite = both(is_finite(hi), is_finite(load(values + j)));
        add_number(&hi, &lo, &error, load(values + j));
        store(after->hi + j, hi);
        store(after->lo + j, keep(finite, lo));
        errors = bit_or(errors, keep(finite, error));
    }
    return all(eq(errors, 0.0));
}

/* hi + lo, or if that is no double, its odd neighbour. That rounds to a narrower type as the true
 * value does. */
SBI_INLINE vf64 sum_to_odd(vf64 hi, vf64 lo)
{
    vf64 lost;
    vu64 bits = bits_of(two_sum(hi, lo, &lost));
    vu64 towards_zero = sub(bits, shift_right(bit_xor(bits, bits_of(lost)), 63));
    return float_of_bits(choose(gt(absolute(lost), 0.0), bit_or(towards_zero, 1), bits));
}

static void round_exact(sb_type type, size_t n, const sbi_estimates *exact, double *results)
{
    for (size_t i = 0; i < n; i += LANES) {
        vf64 hi = load(exact->hi + i);
        vf64 lo = load(exact->lo + i);
        store(results + i, one_nan(type == SB_F64 ? add(hi, lo) : sum_to_odd(hi, lo)));
    }
}

SBI_DEFINE const sbi_scan_loops SBI_PER_VARIANT(sbi_scans) = {scan_along, scan_across, round_exact};
