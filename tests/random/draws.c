#include "draws.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static const draw draws[] = {
    {"bits", BITS, .type = SB_F32},
    {"uniform f32", UNIFORM, SB_F32, .low = 0, .high = 1},
    {"uniform f32, shifted", UNIFORM, SB_F32, .low = -0.3, .high = 7.1},
    {"uniform f32, all finite", UNIFORM, SB_F32, .low = -FLT_MAX, .high = FLT_MAX},
    {"uniform f32, subnormal", UNIFORM, SB_F32, .low = -0x1p-146, .high = 0},
    {"uniform f64", UNIFORM, SB_F64, .low = -0.3, .high = 7.1},
    {"uniform f64, all finite", UNIFORM, SB_F64, .low = -DBL_MAX, .high = DBL_MAX},
    {"uniform f16", UNIFORM, SB_F16, .low = 0.1, .high = 0.11},
    {"uniform bf16", UNIFORM, SB_BF16, .low = -3, .high = -1},
    {"normal f32", NORMAL, SB_F32, .mean = 0, .deviation = 1},
    {"normal f32, scaled", NORMAL, SB_F32, .mean = -2.1, .deviation = 0.3},
    {"normal f32, subnormal", NORMAL, SB_F32, .mean = 0, .deviation = 0x1p-140},
    {"normal f64", NORMAL, SB_F64, .mean = 0.1, .deviation = 3},
    {"normal f16", NORMAL, SB_F16, .mean = 0, .deviation = 0.02},
    {"normal bf16", NORMAL, SB_BF16, .mean = 1, .deviation = 1e30},
    {"truncated f32, wide", TRUNCATED, SB_F32, .deviation = 1, .low = -2, .high = 2},
    {"truncated f64, mirrored", TRUNCATED, SB_F64, .mean = 1, .deviation = 2, .low = -INFINITY,
     .high = 1.1},
    {"truncated f64, narrow", TRUNCATED, SB_F64, .deviation = 1, .low = -0.5, .high = 1.3},
    {"truncated f16, narrow tail", TRUNCATED, SB_F16, .deviation = 1, .low = 4, .high = 4.2},
    {"truncated f64, tail", TRUNCATED, SB_F64, .deviation = 1, .low = 0.2, .high = 2},
    {"truncated bf16, far tail", TRUNCATED, SB_BF16, .mean = 90, .deviation = 3, .low = -INFINITY},
    {"bernoulli", BERNOULLI, .probability = 0.3},
    {"integers, a die", INTEGERS, SB_F64, .least = 1, .past = 7},
    {"integers, many retries", INTEGERS, SB_F64, .least = INT64_MIN, .past = 1},
    {"integers, widest", INTEGERS, SB_F64, .least = INT64_MIN, .past = INT64_MAX},
    {"dropout f32", DROPOUT, SB_F32, .probability = 0.1},
    {"dropout f64", DROPOUT, SB_F64, .probability = 0.7},
    {"dropout f16", DROPOUT, SB_F16, .probability = 0.5},
    {"dropout bf16", DROPOUT, SB_BF16, .probability = 0.3},
};

const draw *draw_at(size_t index)
{
    return index < sizeof draws / sizeof draws[0] ? &draws[index] : NULL;
}

size_t draw_size(const draw *d)
{
    return d->kind == BERNOULLI ? 1 : sb_type_size(d->type);
}

sb_status draw_fill(const draw *d, size_t n, sb_stream stream, uint64_t offset, void *y)
{
    switch (d->kind) {
    case BITS:
        return sb_random_bits(n, stream, offset, y);
    case UNIFORM:
        return sb_random_uniform(d->type, n, stream, offset, d->low, d->high, y);
    case NORMAL:
        return sb_random_normal(d->type, n, stream, offset, d->mean, d->deviation, y);
    case TRUNCATED:
        return sb_random_truncated_normal(d->type, n, stream, offset, d->mean, d->deviation, d->low,
                                          d->high, y);
    case BERNOULLI:
        return sb_random_bernoulli(n, stream, offset, d->probability, y);
    case INTEGERS:
        return sb_random_integers(n, stream, offset, d->least, d->past, y);
    default:
        for (size_t i = 0; y != NULL && i < n; i++)
            element_store(draw_size(d), y, i, element_from_double(d->type, 1));
        return sb_dropout(d->type, n, stream, offset, d->probability, true, y, y, NULL);
    }
}

void *draw_new(const draw *d, size_t n, sb_stream stream, uint64_t offset)
{
    void *y = malloc(n * draw_size(d) + 1);
    if (y == NULL || draw_fill(d, n, stream, offset, y) != SB_OK)
        cr_assert_fail("%s: %s", d->name, sb_last_error());
    return y;
}

double *draw_values(const draw *d, size_t n, sb_stream stream)
{
    void *y = draw_new(d, n, stream, 0);
    double *values = malloc(n * sizeof *values);
    for (size_t i = 0; i < n; i++) {
        uint64_t bits = element_load(draw_size(d), y, i);
        bool integer = d->kind == BITS || d->kind == BERNOULLI || d->kind == INTEGERS;
        values[i] = integer ? (double)(int64_t)bits : element_to_double(d->type, bits);
    }
    free(y);
    return values;
}

void assert_same_draws(const draw *d, size_t n, uint64_t offset, const void *got,
                       const void *expected)
{
    if (memcmp(got, expected, n * draw_size(d)) == 0)
        return;
    for (size_t i = 0; i < n; i++) {
        uint64_t a = element_load(draw_size(d), got, i);
        uint64_t b = element_load(draw_size(d), expected, i);
        if (a != b)
            cr_assert_fail("%s on %s, element %zu of %zu from offset %" PRIu64 ": got %#" PRIx64
                           ", expected %#" PRIx64,
                           d->name, sb_target(), i, n, offset, a, b);
    }
}
