/* layer_norm and rms_norm of one row. Both means are correctly rounded. */
#ifndef SBI_KERNELS_ROWS_NORM_H
#define SBI_KERNELS_ROWS_NORM_H

#include "kernels/reduce/estimate.h"
#include "kernels/rows/estimate.h"

SBI_INLINE float row_mean(size_t n, const float *x, sbi_exact_row *exact)
{
    vf64 sum = splat(0.0);
    vf32 largest = splat(0.0F);
    FOR_EACH_SPAN(s, n, {
        sum = add_aside(load_as_f64(SB_F32, x, s), sum);
        largest = greater(absolute(load_span(x, s, 0.0F)), largest);
    });
    double mean = lane_total(sum) / (double)n;
    double error = greatest_lane(largest) * estimate_error(n);
    /* An interval that holds zero would leave its sign open. */
    if (SBI_LIKELY(fabs(mean) >= error && decides_float(mean, error)))
        return (float)mean;
    sbi_goal goal = sbi_goal_of(SB_MEAN, SB_F32, n, 0);
    return (float)exact(&goal, x);
}

/* Rounds to 24 bits, with ties away from zero, whatever the exponent. */
SBI_INLINE double to_24_bits(double x)
{
    const uint64_t half = UINT64_C(1) << 28;
    return sbi_f64_of_bits((sbi_bits_of_f64(x) + half) & ~(2 * half - 1));
}

/* Stores d = x - mean, and returns its mean square. */
SBI_INLINE double store_deviations(size_t n, const float *x, float mean, float *d,
                                   sbi_exact_row *exact)
{
    vf64 sum = splat(0.0);
    FOR_EACH_SPAN(s, n, {
        vf64 deviation = store_and_widen(d, s, sub(load_span(x, s, mean), mean));
        sum = mul_add(deviation, deviation, sum);
    });
    double v = lane_total(sum) / (double)n;
    double low = to_24_bits(v * (1 - estimate_error(n)));
    if (SBI_LIKELY(low == to_24_bits(v * (1 + estimate_error(n)))))
        return low;
    sbi_goal goal = sbi_mean_square_goal(n);
    return exact(&goal, d);
}

/* From d to y, in place. */
SBI_INLINE void scale_and_shift(size_t n, float r, const float *scale, const float *shift, float *y)
{
    FOR_EACH_SPAN(s, n, {
        vf32 a = scale != NULL ? load_span(scale, s, 1.0F) : splat(1.0F);
        vf32 b = shift != NULL ? load_span(shift, s, 0.0F) : splat(-0.0F);
        vf32 result = one_nan(mul_add(mul(load_span(y, s, 0.0F), r), a, b));
        store_span(y, s, result);
    });
}

SBI_INLINE void norm_row(const sbi_norm_parameters *p, size_t n, const float *x, float *y,
                         float *mean_out, float *rstd_out, sbi_exact_row *exact)
{
    float mean = p->centred ? row_mean(n, x, exact) : 0.0F;
    float r = (float)(1 / sqrt(store_deviations(n, x, mean, y, exact) + p->eps));
    *mean_out = mean;
    *rstd_out = isnan(r) ? NAN : r;
    /* NOLINTNEXTLINE(bugprone-branch-clone): the usual case gets a loop without branches */
    if (p->scale != NULL && p->shift != NULL)
        scale_and_shift(n, r, p->scale, p->shift, y);
    else
        scale_and_shift(n, r, p->scale, p->shift, y);
}

#endif
