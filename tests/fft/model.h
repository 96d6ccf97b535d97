/* The recipe of samebits/fft.h, word for word: recursive, a number at a time, with MPFR's roots. */
#ifndef TESTS_FFT_MODEL_H
#define TESTS_FFT_MODEL_H

#include <samebits.h>

/* Either type's values. */
typedef struct {
    double re, im;
} number;

typedef struct {
    sb_type type;
    sb_fft_domain domain;
    bool inverse;
    size_t n;
} transform;

/* The elements in a line of the input or the output, and the parts of each. */
size_t length_of(transform t, bool output);
size_t parts_of(transform t, bool output);

/* w(k, n) for k < n. The table lasts as long as the process. */
const number *model_roots(sb_type type, size_t n);

/* One contiguous line. */
void model_transform(transform t, double scale, const void *x, void *y);

#endif
