/* layer_norm and rms_norm of one row.
 *
 * Both means are correctly rounded. They are first estimated in f64 lanes, where a float and its
 * square are exact and only the additions round; a row whose estimate leaves the rounding open goes
 * to the exact sums.
 */
#ifndef SBI_KERNELS_ROWS_NORM_H
#define SBI_KERNELS_ROWS_NORM_H

#include "src/lanes/across.h"
#include "src/reduce/internal.h"
#include "src/rows/loops.h"

/* Twice a bound on the relative error of a mean of n terms of one sign, each added in its lane. */
SBI_INLINE double mean_error(size_t n)
{
    size_t roundings = n / LANES + LANES + 4;
    return (double)roundings * 0x1p-52;
}

/* Rounds to 24 bits, with ties away from zero, whatever the exponent. */
SBI_INLINE double to_24_bits(double x)
{
    const uint64_t half = UINT64_C(1) << 28;
    return sbi_f64_of_bits((sbi_bits_of_f64(x) + half) & ~(2 * half - 1));
}

/* Of d = x - mean. May leave d in y, and then sets *stored. */
static double mean_square(size_t n, const float *x, float mean, float *y, bool *stored)
{
    vf64 sum = splat(0.0);
    size_t i = 0;
    for (; i + LANES <= n; i += LANES) {
        vf64 d = widen(sub(load(x + i), mean));
        sum = mul_add(d, d, sum);
    }
    if (i < n) {
        vf64 d = widen(sub(load_first(x + i, n - i, mean), mean));
        sum = mul_add(d, d, sum);
    }
    double v = lane_total(sum) / (double)n;
    double low = to_24_bits(v * (1 - mean_error(n)));
    if (SBI_LIKELY(low == to_24_bits(v * (1 + mean_error(n)))))
        return low;
    for (i = 0; i < n; i++)
        y[i] = x[i] - mean;
    *stored = true;
    return sbi_row_mean_square_f32(n, y);
}

/* `count` elements from i on. */
SBI_INLINE void store_normalised(size_t i, size_t count, const float *x, float mean, float r,
                                 const float *scale, const float *shift, float *y)
{
    vf32 z = mul(sub(load_first(x + i, count, mean), mean), r);
    vf32 a = scale != NULL ? load_first(scale + i, count, 1.0F) : splat(1.0F);
    vf32 b = shift != NULL ? load_first(shift + i, count, 0.0F) : splat(-0.0F);
    store_first(y + i, count, one_nan(mul_add(z, a, b)));
}

static void norm_row(const sbi_norm_parameters *parameters, size_t n, const float *x, float *y,
                     float *mean_out, float *rstd_out)
{
    const float *scale = parameters->scale;
    const float *shift = parameters->shift;
    float mean = parameters->centred ? sbi_row_mean_f32(n, x) : 0.0F;
    bool stored = false;
    double v = mean_square(n, x, mean, y, &stored);
    float r = (float)(1 / sqrt(v + parameters->eps));
    *mean_out = mean;
    *rstd_out = isnan(r) ? NAN : r;
    if (stored) {
        x = y;
        mean = 0;
    }
    size_t i = 0;
    for (; i + LANES <= n; i += LANES)
        store_normalised(i, LANES, x, mean, r, scale, shift, y);
    if (i < n)
        store_normalised(i, n - i, x, mean, r, scale, shift, y);
}

#endif
