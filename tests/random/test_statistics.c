/* The recipes give the distributions that they claim. Seeds are fixed, so nothing here is flaky;
 * each limit is one that a sound generator passes all but about once in a million. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "draws.h"

enum { SAMPLES = 1 << 18, BINS = 256 };
static const double LIMIT = 5; /* standard errors */

static const draw unit_uniform = {"uniform f32", UNIFORM, SB_F32, .high = 1};
static const draw normal_f32 = {"normal f32", NORMAL, SB_F32, .deviation = 1};
static const draw normal_f64 = {"normal f64", NORMAL, SB_F64, .deviation = 1};

static sb_stream stream(void)
{
    return sb_stream_from_seed(2026, "statistics");
}

/* Pearson's test, made normal by Wilson and Hilferty's cube root. Too even a spread fails too. */
static void assert_even(const char *what, size_t bins, const size_t *counts)
{
    double mean = 0, chi2 = 0, freedom = (double)bins - 1;
    for (size_t i = 0; i < bins; i++)
        mean += (double)counts[i] / (double)bins;
    for (size_t i = 0; i < bins; i++)
        chi2 += pow((double)counts[i] - mean, 2) / mean;
    double z = (cbrt(chi2 / freedom) - 1 + 2 / (9 * freedom)) / sqrt(2 / (9 * freedom));
    cr_assert_lt(fabs(z), LIMIT, "%s: chi-square %g in %zu bins", what, chi2, bins);
}

static void assert_count(const char *what, size_t count, size_t trials, double p)
{
    double due = (double)trials * p;
    cr_assert_leq(fabs((double)count - due), LIMIT * sqrt(due * (1 - p)), "%s: %zu, not %g", what,
                  count, due);
}

/* The share of the distribution below x. For a normal, it is worked from the tail that it lies in.
 */
static double share_below(const draw *d, double x)
{
    if (d->kind == BITS)
        return x * 0x1p-32;
    if (d->kind == INTEGERS)
        return (x + 0.5 - (double)d->least) / ((double)d->past - (double)d->least);
    if (d->kind == UNIFORM)
        return (x / 2 - d->low / 2) / (d->high / 2 - d->low / 2);
    double low = d->kind == NORMAL ? -INFINITY : d->low,
           high = d->kind == NORMAL ? INFINITY : d->high;
    double scale = (low > d->mean ? 1 : -1) / (d->deviation * sqrt(2));
    double at_low = erfc((low - d->mean) * scale);
    return (erfc((x - d->mean) * scale) - at_low) / (erfc((high - d->mean) * scale) - at_low);
}

static size_t bin_of(const draw *d, double x, size_t bins)
{
    return (size_t)fmin(share_below(d, x) * (double)bins, (double)bins - 1);
}

Test(statistics, values_and_neighbouring_pairs_have_the_right_distribution)
{
    static const draw all[] = {
        {"bits", BITS, .type = SB_F32},
        {"uniform f32", UNIFORM, SB_F32, .low = -3, .high = 5},
        {"uniform f64, all finite", UNIFORM, SB_F64, .low = -1.7e308, .high = 1.7e308},
        {"normal f32", NORMAL, SB_F32, .mean = 1, .deviation = 3},
        {"normal f64", NORMAL, SB_F64, .mean = -1, .deviation = 0.5},
        {"normal proposal", TRUNCATED, SB_F32, .deviation = 1, .low = -2, .high = 2},
        {"normal proposal, mirrored", TRUNCATED, SB_F64, .mean = 3, .deviation = 2, .low = -9,
         .high = 3.1},
        {"uniform proposal", TRUNCATED, SB_F64, .deviation = 1, .low = -1, .high = 1.4},
        {"uniform proposal, in a tail", TRUNCATED, SB_F64, .deviation = 1, .low = -5.18,
         .high = -5},
        {"exponential proposal", TRUNCATED, SB_F64, .deviation = 1, .low = 0.01, .high = 1.5},
        {"exponential proposal, far out", TRUNCATED, SB_F64, .deviation = 2, .low = 60,
         .high = INFINITY},
        {"integers", INTEGERS, SB_F64, .least = -100, .past = 3 * BINS - 100},
        {"integers, with retries", INTEGERS, SB_F64, .least = INT64_MIN, .past = INT64_C(1) << 62},
    };
    for (size_t k = 0; k < sizeof all / sizeof all[0]; k++) {
        double *x = draw_values(&all[k], SAMPLES, stream());
        size_t singles[BINS] = {0}, pairs[BINS] = {0};
        for (size_t i = 0; i < SAMPLES; i++)
            singles[bin_of(&all[k], x[i], BINS)]++;
        for (size_t i = 0; i < SAMPLES; i += 2)
            pairs[16 * bin_of(&all[k], x[i], 16) + bin_of(&all[k], x[i + 1], 16)]++;
        assert_even(all[k].name, BINS, singles);
        assert_even(all[k].name, BINS, pairs);
        free(x);
    }
}

Test(statistics, normals_have_the_right_tails)
{
    enum { MANY = 1 << 22 };
    for (size_t k = 0; k < 2; k++) {
        const draw *d = k == 0 ? &normal_f32 : &normal_f64;
        double *x = draw_values(d, MANY, stream());
        for (int edge = 1; edge <= 4; edge++) {
            size_t above = 0, below = 0;
            for (size_t i = 0; i < MANY; i++) {
                above += x[i] > edge;
                below += x[i] < -edge;
            }
            assert_count(d->name, above, MANY, erfc(edge / sqrt(2)) / 2);
            assert_count(d->name, below, MANY, erfc(edge / sqrt(2)) / 2);
        }
        free(x);
    }
}

/* Without rejection, this range would give half of its values the first remainder. */
Test(statistics, integers_in_a_huge_range_have_no_bias)
{
    const draw d = {"integers", INTEGERS, SB_F64, .least = INT64_MIN, .past = INT64_C(1) << 62};
    uint64_t *y = draw_new(&d, SAMPLES, stream(), 0);
    size_t counts[3] = {0};
    for (size_t i = 0; i < SAMPLES; i++)
        counts[(y[i] - (uint64_t)INT64_MIN) % 3]++;
    for (size_t i = 0; i < 3; i++)
        assert_count("remainders by 3", counts[i], SAMPLES, 1.0 / 3);
    free(y);
}

Test(statistics, trials_succeed_at_their_probability_however_small)
{
    enum { MANY = 1 << 24 };
    const double probabilities[] = {0, 0x1p-18, 0.1, 0.5, 1 - 0x1p-18, 1};
    for (size_t k = 0; k < sizeof probabilities / sizeof(double); k++) {
        const draw d = {"bernoulli", BERNOULLI, .probability = probabilities[k]};
        uint8_t *y = draw_new(&d, MANY, stream(), 0);
        size_t count = 0;
        for (size_t i = 0; i < MANY; i++)
            count += y[i];
        assert_count(d.name, count, MANY, d.probability);
        free(y);
    }
}

Test(statistics, every_order_of_five_is_as_likely)
{
    size_t counts[120] = {0};
    for (size_t trial = 0; trial < 60000; trial++) {
        int64_t p[5];
        (void)sb_random_permutation(5, stream(), 5 * trial, p);
        size_t rank = 0;
        for (size_t i = 0; i < 5; i++) {
            rank *= 5 - i;
            for (size_t j = i + 1; j < 5; j++)
                rank += p[j] < p[i];
        }
        counts[rank]++;
    }
    assert_even("permutations", 120, counts);
}

/* Centred, and scaled to unit length. */
static double *standardised(const draw *d, sb_stream s)
{
    double *x = draw_values(d, SAMPLES, s), mean = 0, squares = 0;
    for (size_t i = 0; i < SAMPLES; i++)
        mean += x[i] / SAMPLES;
    for (size_t i = 0; i < SAMPLES; i++)
        squares += (x[i] - mean) * (x[i] - mean);
    for (size_t i = 0; i < SAMPLES; i++)
        x[i] = (x[i] - mean) / sqrt(squares);
    return x;
}

/* Every pair of series, the same one included, at lags 0 to 2. Frees them. */
static void assert_uncorrelated(size_t count, double **series)
{
    for (size_t k = 0; k < count * count * 3; k++) {
        size_t a = k / 3 / count, b = k / 3 % count, lag = k % 3;
        double correlation = 0;
        for (size_t i = 0; i + lag < SAMPLES; i++)
            correlation += series[a][i] * series[b][i + lag];
        if ((a != b || lag > 0) && !(fabs(correlation) * sqrt(SAMPLES) < LIMIT))
            cr_assert_fail("series %zu and %zu at lag %zu: correlation %g", a, b, lag, correlation);
    }
    for (size_t k = 0; k < count; k++)
        free(series[k]);
}

Test(statistics, related_streams_are_uncorrelated)
{
    sb_stream s = stream();
    const sb_stream streams[] = {s,
                                 sb_stream_from_seed(2027, "statistics"),
                                 sb_stream_from_seed(2026, "statistict"),
                                 sb_stream_child(s, ""),
                                 sb_stream_child(s, "a"),
                                 sb_stream_child_at(s, 0),
                                 sb_stream_child_at(s, 1),
                                 sb_stream_child_at(sb_stream_child_at(s, 0), 0)};
    double *series[8];
    for (size_t k = 0; k < 8; k++)
        series[k] = standardised(&unit_uniform, streams[k]);
    assert_uncorrelated(8, series);
}

Test(statistics, the_distributions_of_one_stream_are_uncorrelated)
{
    const draw all[] = {
        unit_uniform,
        normal_f32,
        normal_f64,
        {"bits", BITS, .type = SB_F32},
        {"uniform f64", UNIFORM, SB_F64, .high = 1},
        {"truncated", TRUNCATED, SB_F64, .deviation = 1, .high = 1},
        {"integers", INTEGERS, SB_F64, .past = 1000},
        {"bernoulli", BERNOULLI, .probability = 0.5},
        {"dropout", DROPOUT, SB_F32, .probability = 0.5},
    };
    double *series[9];
    for (size_t k = 0; k < 9; k++)
        series[k] = standardised(&all[k], stream());
    assert_uncorrelated(9, series);
}

Test(statistics, first_values_of_consecutive_seeds_names_and_children_are_independent)
{
    size_t pairs[3][BINS] = {{0}};
    uint32_t first[3][2];
    for (uint64_t i = 0; i < 100000; i++) {
        char name[32];
        snprintf(name, sizeof name, "layer%u", (unsigned)i);
        const sb_stream streams[] = {sb_stream_from_seed(i, ""), sb_stream_from_seed(0, name),
                                     sb_stream_child_at(stream(), i)};
        for (size_t k = 0; k < 3; k++) {
            (void)sb_random_bits(1, streams[k], 0, &first[k][i % 2]);
            if (i % 2 == 1)
                pairs[k][first[k][0] % 16 * 16 + first[k][1] % 16]++;
        }
    }
    assert_even("seeds", BINS, pairs[0]);
    assert_even("names", BINS, pairs[1]);
    assert_even("children", BINS, pairs[2]);
}
