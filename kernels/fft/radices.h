/* How the recipe of samebits/fft.h factors a length. */
#ifndef SBI_KERNELS_FFT_RADICES_H
#define SBI_KERNELS_FFT_RADICES_H

#include "src/base/sizes.h"

/* A butterfly costs each element as many steps as its radix, and above this Bluestein's way wins.
 * It wins sooner where there are too few butterflies to fill a vector. */
static inline size_t sbi_largest_radix(size_t n)
{
    return n < 2048 ? 113 : 199;
}

/* The radix of the last pass over n > 1 numbers. */
static inline size_t sbi_last_radix(size_t n)
{
    size_t radix = n % 4 == 0 ? 4 : 2;
    while (n % radix != 0)
        radix++;
    return radix;
}

/* n itself, or else the length of Bluestein's convolution. */
static inline size_t sbi_length_of_passes(size_t n)
{
    size_t rest = n;
    for (size_t factor = 2; rest > 1 && factor <= sbi_largest_radix(n); factor++)
        while (rest % factor == 0)
            rest /= factor;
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
