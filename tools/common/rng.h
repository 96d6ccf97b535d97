/* A seeded generator for tools and tests: SplitMix64. Saved fingerprints depend on its sequence. */
#ifndef SAMEBITS_COMMON_RNG_H
#define SAMEBITS_COMMON_RNG_H

#include <stdint.h>

/* Any state is a good seed: `rng r = {2026};`. */
typedef struct rng {
    uint64_t state;
} rng;

/* A bijection in which every input bit affects every output bit. */
static inline uint64_t rng_mix(uint64_t z)
{
    z = (z ^ (z >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ (z >> 27)) * UINT64_C(0x94d049bb133111eb);
    return z ^ (z >> 31);
}

static inline uint64_t rng_next(rng *r)
{
    r->state += UINT64_C(0x9e3779b97f4a7c15);
    return rng_mix(r->state);
}

/* A number in [0, bound), with a bias below bound / 2^64. 0 if bound is 0. */
static inline uint64_t rng_below(rng *r, uint64_t bound)
{
    return bound == 0 ? 0 : rng_next(r) % bound;
}

#endif
