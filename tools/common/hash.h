/* A 64-bit hash of a sequence of values, whatever the host's byte order. It detects accidents, not
 * attacks. Saved fingerprints depend on it. */
#ifndef SAMEBITS_COMMON_HASH_H
#define SAMEBITS_COMMON_HASH_H

#include "element.h"
#include "rng.h"

#define HASH_START UINT64_C(0x73616d6562697473)

/* A bijection of each argument, so a single changed word always changes the final hash. */
static inline uint64_t hash_word(uint64_t hash, uint64_t word)
{
    return rng_mix(hash + UINT64_C(0x9e3779b97f4a7c15)) ^ word;
}

/* Adds n elements of 1, 2, 4 or 8 bytes each. */
static inline uint64_t hash_array(uint64_t hash, size_t size, size_t n, const void *array)
{
    for (size_t i = 0; i < n; i++) {
        hash = hash_word(hash, element_load(size, array, i));
    }
    return hash_word(hash, n);
}

#endif
