/* Dropout for the library's own use: on the calling thread, inside its guard, and unchecked. */
#ifndef SBI_RANDOM_INTERNAL_H
#define SBI_RANDOM_INTERNAL_H

#include "samebits/random.h"
#include "src/frame/work.h"

/* As sb_dropout_f32() in training, in place. */
SBI_EXTERN void sbi_drop_row(const sbi_call *worker, size_t n, sb_stream stream, uint64_t offset,
                             double rate, float *x, uint8_t *mask);

#endif
