/* Exact sums of data that arrives in pieces. Include <samebits.h>, not this file.
 *
 * Class: correctly rounded. However the elements are chunked, ordered, merged, saved and loaded, a
 * result has the bits that sb_reduce() gives for all of them at once.
 *
 * An accumulator takes about 2 KiB whatever it holds, and counts up to 2^63 - 1 elements. Threads
 * may read one together, but a call that changes it needs it alone. A call that fails leaves it as
 * it was. */
#ifndef SAMEBITS_ACCUMULATOR_H
#define SAMEBITS_ACCUMULATOR_H

#include "reduce.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sb_accumulator sb_accumulator;

/* What an accumulator keeps, and so which results it can give. */
typedef enum sb_accumulator_kind {
    SB_ACCUMULATE_SUM = 0,    /* SB_SUM, SB_MEAN */
    SB_ACCUMULATE_DOT = 1,    /* SB_DOT */
    SB_ACCUMULATE_MOMENTS = 2 /* SB_SUM, SB_MEAN, SB_SUM_SQUARES, SB_NORM, SB_VARIANCE, SB_STD */
} sb_accumulator_kind;

/* Makes an empty accumulator. No other call here allocates. Freeing null does nothing. */
SB_API sb_status sb_accumulator_new(sb_accumulator_kind kind, sb_accumulator **accumulator);
SB_API void sb_accumulator_free(sb_accumulator *accumulator);

/* Empties it, in constant time. */
SB_API void sb_accumulator_reset(sb_accumulator *accumulator);

/* Its kind, and how many elements or pairs it holds. The accumulator must not be null. */
SB_API sb_accumulator_kind sb_accumulator_kind_of(const sb_accumulator *accumulator);
SB_API uint64_t sb_accumulator_count(const sb_accumulator *accumulator);

/* Adds n elements to a SUM or MOMENTS accumulator. Chunks may differ in type. */
SB_API sb_status sb_accumulator_add(sb_accumulator *accumulator, sb_type type, size_t n,
                                    const void *x, ptrdiff_t x_stride);

/* Adds n products to a DOT accumulator. */
SB_API sb_status sb_accumulator_add_products(sb_accumulator *accumulator, sb_type type, size_t n,
                                             const void *x, ptrdiff_t x_stride, const void *y,
                                             ptrdiff_t y_stride);

/* Adds all that `other`, of the same kind, holds. The two may be the same. */
SB_API sb_status sb_accumulator_merge(sb_accumulator *accumulator, const sb_accumulator *other);

/* Writes one element of result_type. `correction` is for SB_VARIANCE and SB_STD, as in
 * sb_variance_f32(). Fails on an operation that this kind cannot give. */
SB_API sb_status sb_accumulator_result(const sb_accumulator *accumulator, sb_reduction operation,
                                       double correction, sb_type result_type, void *result);

/* No saved form of this release is longer. One holds only the digits in use: about 20 bytes for a
 * sum of a few f32 values. */
enum { SB_ACCUMULATOR_MAX_SAVED = 1100 };

/* Writes the saved form and its length. It is versioned and checksummed, and depends only on the
 * kind and the elements added, not on the machine or their order. Fails if `capacity` is too small
 * for it. With null `bytes`, only gives the length. */
SB_API sb_status sb_accumulator_save(const sb_accumulator *accumulator, size_t capacity,
                                     void *bytes, size_t *length);

/* Replaces the accumulator, its kind included, with a saved form. If `used` is null, the form must
 * take exactly `length` bytes; otherwise more may follow it, and *used receives its own length.
 * Bytes that are truncated, corrupt or from a later version give SB_ERROR_FORMAT. */
SB_API sb_status sb_accumulator_load(sb_accumulator *accumulator, size_t length, const void *bytes,
                                     size_t *used);

#ifdef __cplusplus
}
#endif

#endif
