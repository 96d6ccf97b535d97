/* Dropout, with the rate and the training flag given in each call. These are recipes.
 *
 * Whether x[i] is dropped depends on the stream, the rate and offset + i alone, not on the type. A
 * dropped element becomes +0, whatever it was. A kept one is multiplied by 1 / (1 - rate): in f64
 * for f64, and else in f32. So rate 1 gives zeros. Rate 0 and inference copy the input's bits.
 *
 * A mask has (n + 7) / 8 bytes. Bit i % 8 of byte i / 8 is set if x[i] is kept; spare bits are 0.
 *
 * The output may be the input itself. A call fails on a rate that is NaN or outside [0, 1], in
 * inference too, and as those of random.h do. Nothing is allocated.
 * Include <samebits.h>, not this file. */
#ifndef SAMEBITS_DROPOUT_H
#define SAMEBITS_DROPOUT_H

#include <stdbool.h>

#include "random.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The forward pass. It also writes the mask, unless that is null. */
SB_API sb_status sb_dropout(sb_type type, size_t n, sb_stream stream, uint64_t offset, double rate,
                            bool training, const void *x, void *y, uint8_t *mask);
SB_API sb_status sb_dropout_f32(size_t n, sb_stream stream, uint64_t offset, double rate,
                                bool training, const float *x, float *y, uint8_t *mask);

/* The backward pass: dx from dy. It reads the forward pass's mask, and then ignores the stream and
 * offset; if the mask is null, it rebuilds it from them. Rates 0 and 1 and inference need neither.
 */
SB_API sb_status sb_dropout_backward(sb_type type, size_t n, sb_stream stream, uint64_t offset,
                                     double rate, bool training, const uint8_t *mask,
                                     const void *dy, void *dx);
SB_API sb_status sb_dropout_backward_f32(size_t n, sb_stream stream, uint64_t offset, double rate,
                                         bool training, const uint8_t *mask, const float *dy,
                                         float *dx);

/* The mask alone, as training gives it. */
SB_API sb_status sb_dropout_mask(size_t n, sb_stream stream, uint64_t offset, double rate,
                                 uint8_t *mask);

#ifdef __cplusplus
}
#endif

#endif
