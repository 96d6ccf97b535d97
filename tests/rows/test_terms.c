/* The terms of the f32 softmax against sb_exp_f32, which is itself proved against MPFR.
 *
 *     test_terms STEP     tries every STEP-th float from -0 down, infinity and NaNs included
 *
 * A SIMD target redoes a whole vector if one lane is open, which could hide a fault in another. The
 * scalar target runs the same operations on each value alone, so it is the proof. */
#include <inttypes.h>
#include <samebits.h>
#include <stdio.h>
#include <stdlib.h>

#include "src/base/formats.h"
#include "src/base/target.h"
#include "targets.h"

typedef void terms_loop(size_t n, const float *x, float *y);
SBI_VARIANT_TABLE(terms_loop, find_terms);

enum { BLOCK = 16381 };

static bool block_agrees(size_t n, const float *d)
{
    static float expected[BLOCK];
    static float got[BLOCK];
    sb_exp_f32(n, d, expected);
    for (size_t t = 0; use_target(t); t++) {
        find_terms[sbi_variant()](n, d, got);
        for (size_t i = 0; i < n; i++) {
            if (sbi_bits_of_f32(got[i]) != sbi_bits_of_f32(expected[i])) {
                printf("the term of %a on %s, at position %zu, is %a and must be %a\n", d[i],
                       sb_target(), i, got[i], expected[i]);
                return false;
            }
        }
    }
    return true;
}

int main(int argc, char **argv)
{
    uint64_t step = argc == 2 ? strtoull(argv[1], NULL, 10) : 0;
    if (step == 0 || step > UINT32_MAX) {
        fputs("usage: test_terms STEP\n", stderr);
        return 2;
    }
    static float d[BLOCK] = {0, -0x1.1c01a2p-4F, -0x1.8p-24F, -87, -104};
    uint64_t tried = 0;
    uint64_t bits = UINT64_C(0x80000000);
    for (size_t n = 5; bits <= UINT32_MAX; n = 0) {
        for (; n < BLOCK && bits <= UINT32_MAX; bits += step)
            d[n++] = sbi_f32_of_bits((uint32_t)bits);
        if (!block_agrees(n, d))
            return 1;
        tried += n;
    }
    printf("%" PRIu64 " terms agree on each target up to %s\n", tried, sb_target());
    return 0;
}
