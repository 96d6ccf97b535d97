/* Random streams. Element i of a distribution depends on the stream and on i alone.
 *
 * A stream has no state: each call names the elements that it wants, from `offset` to
 * offset + n - 1, so a slice may be drawn in any chunks, in any order and on any thread. The
 * distributions of one stream are independent of each other. A call fails as samebits.h says, and
 * if it would pass element 2^64 - 1. Nothing is allocated.
 *
 * Every function here is a recipe over Philox4x32-10, which docs/random.md spells out. None is fit
 * for cryptography. Include <samebits.h>, not this file. */
#ifndef SAMEBITS_RANDOM_H
#define SAMEBITS_RANDOM_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Streams ---- */

/* A plain value: copy it freely. Streams with equal members give equal numbers. */
typedef struct sb_stream {
    uint32_t id[3];
} sb_stream;

/* The stream of this seed and name. A name is any string; null counts as "". */
SB_API sb_stream sb_stream_from_seed(uint64_t seed, const char *name);

/* A child by name or by number: a layer, a step, an epoch. It is independent of its parent and of
 * its siblings, and may have children of its own. The name "7" is not the number 7. */
SB_API sb_stream sb_stream_child(sb_stream parent, const char *name);
SB_API sb_stream sb_stream_child_at(sb_stream parent, uint64_t number);

/* The saved form of a stream and a position, which is the offset of the caller's next draw. It has
 * a version and a check word, and is the same on every machine. */
#define SB_STREAM_SAVED_SIZE 32

/* Writes SB_STREAM_SAVED_SIZE bytes; fails if `size` is less. */
SB_API sb_status sb_stream_save(sb_stream stream, uint64_t position, size_t size, void *bytes);

/* Fails with SB_ERROR_FORMAT unless the bytes are exactly one saved form. `position` may be null.
 */
SB_API sb_status sb_stream_load(size_t size, const void *bytes, sb_stream *stream,
                                uint64_t *position);

/* ---- Floating-point distributions ----
 *
 * The forms that take an sb_type serve all four types, and first round each parameter to the type
 * named below. The others are shorthands, with the same bits. */

/* Uniform on [low, high): never `high`. Rounded to `type`, the bounds must be finite, and low must
 * be below high. */
SB_API sb_status sb_random_uniform(sb_type type, size_t n, sb_stream stream, uint64_t offset,
                                   double low, double high, void *y);
SB_API sb_status sb_random_uniform_f32(size_t n, sb_stream stream, uint64_t offset, float low,
                                       float high, float *y);
SB_API sb_status sb_random_uniform_f64(size_t n, sb_stream stream, uint64_t offset, double low,
                                       double high, double *y);

/* Normal, and always finite. f16 and bf16 are the f32 values, rounded; all three round the
 * parameters to f32. Fails if the standard deviation is negative, or unless mean +- 7 deviations
 * (10 in f64) is finite in `type`. No value lies that far out. */
SB_API sb_status sb_random_normal(sb_type type, size_t n, sb_stream stream, uint64_t offset,
                                  double mean, double deviation, void *y);
SB_API sb_status sb_random_normal_f32(size_t n, sb_stream stream, uint64_t offset, float mean,
                                      float deviation, float *y);
SB_API sb_status sb_random_normal_f64(size_t n, sb_stream stream, uint64_t offset, double mean,
                                      double deviation, double *y);

/* That normal distribution, given that it lies in [low, high]; always finite. The bounds are
 * values, not counts of deviations. They are rounded to `type`, and may be infinite, close together
 * or far out in a tail. Fails unless low <= high, the deviation is positive, and mean +- 10
 * deviations is a finite double, as is the count of deviations from the mean to the interval. */
SB_API sb_status sb_random_truncated_normal(sb_type type, size_t n, sb_stream stream,
                                            uint64_t offset, double mean, double deviation,
                                            double low, double high, void *y);

/* ---- Discrete distributions ---- */

/* Philox's words, as they come. */
SB_API sb_status sb_random_bits(size_t n, sb_stream stream, uint64_t offset, uint32_t *y);

/* 1 with this probability, to within 2^-48, and else 0. Fails unless it is in [0, 1]. */
SB_API sb_status sb_random_bernoulli(size_t n, sb_stream stream, uint64_t offset,
                                     double probability, uint8_t *y);

/* Integers in [low, high), all exactly as likely. Fails unless low < high. */
SB_API sb_status sb_random_integers(size_t n, sb_stream stream, uint64_t offset, int64_t low,
                                    int64_t high, int64_t *y);

/* 0 to n - 1 in random order, every order as likely. It uses up n elements from `offset`, and,
 * unlike the other distributions, depends on n. */
SB_API sb_status sb_random_permutation(size_t n, sb_stream stream, uint64_t offset, int64_t *y);

/* Reorders n items of `size` bytes in place: item i becomes the former item p[i], where p is the
 * permutation above. */
SB_API sb_status sb_random_shuffle(size_t n, size_t size, sb_stream stream, uint64_t offset,
                                   void *items);

#ifdef __cplusplus
}
#endif

#endif
