/* How the recipe of samebits/fft.h factors a length. */
#ifndef SBI_KERNELS_FFT_RADICES_H
#define SBI_KERNELS_FFT_RADICES_H

#include "src/base/sizes.h"

/* A butterfly costs each element as many steps as its radix; near here Bluestein's way wins. */
enum { SBI_LARGEST_RADIX = 61 };

/* The radix of the last pass over n > 1 numbers, or 0 if none divides n. */
static inline size_t sbi_last_radix(size_t n)
{
    if (n % 4 == 0)
        return 4;
    for (size_t radix = 2; radix <= SBI_LARGEST_RADIX; radix++)
        if (n % radix == 0)
            return radix;
    return 0;
}

/* n itself, or else the length of Bluestein's convolution. */
static inline size_t sbi_length_of_passes(size_t n)
{
    size_t rest = n;
    for (size_t radix = 0; rest > 1 && (radix = sbi_last_radix(rest)) != 0;)
        rest /= radix;
    if (rest == 1)
        return n;

    size_t best = SIZE_MAX;
    for (size_t fives = 16; fives < best; fives *= 5) {
        for (size_t threes = fives; threes < best; threes *= 3) {
            size_t m = threes;
            while (m < 2 * n - 1)
                m *= 2;
            best = sbi_least(best, m);
        }
    }
    return best;
}

#endif
