/* layer_norm and rms_norm of one row. Both means are correctly rounded. */
#ifndef SBI_KERNELS_ROWS_NORM_H
#define SBI_KERNELS_ROWS_NORM_H

#include "kernels/rows/estimate.h"
#include "src/base/lanes/greatest.h"
#include "src/rows/loops.h"

static float row_mean(size_t n, const float *x)
{
    vf64 sum = splat(0.0);
    vf32 largest = splat(0.0F);
    size_t i = 0;
    for (; i + LANES <= n; i += LANES) {
        /* Multiplying by one leaves the adders, where a CPU has its own, to the conversions. */
        sum = mul_add(load_widened(x + i), 1.0, sum);
        largest = greater(absolute(load(x + i)), largest);
    }
    if (i < n) {
        vf32 tail = load_first(x + i, n - i, 0.0F);
        sum = add(sum, widen(tail));
        largest = greater(absolute(tail), largest);
    }
    double mean = lane_total(sum) / (double)n;
    double error = greatest_lane(largest) * estimate_error(n);
    /* An interval that holds zero would leave its sign open. */
    if (SBI_LIKELY(fabs(mean) >= error && settles_float(mean, error)))
        return (float)mean;
    return sbi_row_mean_f32(n, x);
}

/* Rounds to 24 bits, with ties away from zero, whatever the exponent. */
SBI_INLINE double to_24_bits(double x)
{
    const uint64_t half = UINT64_C(1) << 28;
    return sbi_f64_of_bits((sbi_bits_of_f64(x) + half) & ~(2 * half - 1));
}

/* Stores d = x - mean, and returns its mean square. */
static double store_deviations(size_t n, const float *x, float mean, float *d)
{
    vf64 sum = splat(0.0);
    size_t i = 0;
    for (; i + LANES <= n; i += LANES) {
        store(d + i, sub(load(x + i), mean));
        __asm__("" ::: "memory"); /* x86 widens faster from memory than from a register */
        vf64 deviation = load_widened(d + i);
        sum = mul_add(deviation, deviation, sum);
    }
    if (i < n) {
        vf32 deviation = sub(load_first(x + i, n - i, mean), mean);
        store_first(d + i, n - i, deviation);
        deviation = keep(first_lanes(n - i), deviation);
        sum = mul_add(widen(deviation), widen(deviation), sum);
    }
    double v = lane_total(sum) / (double)n;
    double low = to_24_bits(v * (1 - estimate_error(n)));
    return SBI_LIKELY(low == to_24_bits(v * (1 + estimate_error(n))))
               ? low
               : sbi_row_mean_square_f32(n, d);
}

/* From d to y, for `count` elements from i on. */
SBI_INLINE void normalise(size_t i, size_t count, float r, const float *scale, const float *shift,
                          float *y)
{
    vf32 z = mul(load_first(y + i, count, 0.0F), r);
    vf32 a = scale != NULL ? load_first(scale + i, count, 1.0F) : splat(1.0F);
    vf32 b = shift != NULL ? load_first(shift + i, count, 0.0F) : splat(-0.0F);
    store_first(y + i, count, one_nan(mul_add(z, a, b)));
}

static void norm_row(const sbi_norm_parameters *parameters, size_t n, const float *x, float *y,
                     float *mean_out, float *rstd_out)
{
    const float *scale = parameters->scale;
    const float *shift = parameters->shift;
    float mean = parameters->centred ? row_mean(n, x) : 0.0F;
    float r = (float)(1 / sqrt(store_deviations(n, x, mean, y) + parameters->eps));
    *mean_out = mean;
    *rstd_out = isnan(r) ? NAN : r;
    size_t i = 0;
    if (scale != NULL && shift != NULL) /* the usual case, without a branch in the loop */
        for (; i + LANES <= n; i += LANES)
            normalise(i, LANES, r, scale, shift, y);
    for (; i + LANES <= n; i += LANES)
        normalise(i, LANES, r, scale, shift, y);
    if (i < n)
        normalise(i, n - i, r, scale, shift, y);
}

#endif
