/* What the lane units offer: random words, and loops that turn them into values. Those loops know
 * no stream, so tests can feed them any words. All run inside the guard, except Philox's. */
#ifndef SBI_RANDOM_LOOPS_H
#define SBI_RANDOM_LOOPS_H

#include <stdbool.h>

#include "kernels/random/truncation.h"
#include "samebits/random.h"
#include "src/base/compiler.h"

/* What a block of Philox is for. These numbers are part of every recipe. */
typedef enum {
    SBI_FOR_BITS = 0,
    SBI_FOR_UNIFORM_F32 = 1,
    SBI_FOR_UNIFORM_F64 = 2,
    SBI_FOR_NORMAL_F32 = 3,
    SBI_FOR_NORMAL_F64 = 4,
    SBI_FOR_TRUNCATED = 5,
    SBI_FOR_BERNOULLI = 6,
    SBI_FOR_INTEGERS = 7,
    SBI_FOR_PERMUTATION = 8,
    SBI_FOR_DROPOUT = 9,
    SBI_FOR_SEED = 128,
    SBI_FOR_NUMBER = 129,
    SBI_FOR_NAME = 130,
    SBI_FOR_NAME_END = 131,
    SBI_FOR_CHECK = 132
} sbi_purpose;

/* One sequence of 16-byte blocks. */
typedef struct {
    sb_stream stream;
    sbi_purpose purpose;
    uint32_t attempt;
} sbi_source;

typedef struct {
    /* Writes `count` blocks from block `first`, to memory of any alignment. */
    void (*run)(const sbi_source *source, uint64_t first, size_t count, void *blocks);

    /* The same for listed blocks. */
    void (*listed)(const sbi_source *source, size_t count, const uint64_t *list, void *blocks);
} sbi_philox_loops;

/* A standard value v becomes fma(v, scale, shift). A uniform is then multiplied by `stretch`, and
 * held at or below `top`. Each is exact in the loop's type. */
typedef struct {
    double scale, shift, stretch, top;
} sbi_scaling;

/* Turns n words, as long as the elements, into n values; n is a multiple of 2 * lanes(). */
typedef void sbi_real_loop(size_t n, const void *words, const sbi_scaling *scaling, void *y);

typedef struct {
    size_t (*lanes)(void);
    sbi_real_loop *uniform, *normal;
} sbi_real_loops;

/* Turns n blocks into n values, with NaN for a failed attempt; n is a multiple of lanes(). */
typedef void sbi_truncated_loop(size_t n, const uint64_t *blocks, const sbi_truncation *truncation,
                                double *y);

typedef struct {
    /* For up to 64 groups of 64 numbers, a bit for each that is below the limit. Returns a bit for
     * each group in which some number equals it. */
    uint64_t (*below)(size_t groups, const uint16_t *numbers, uint32_t limit, uint64_t *bits);

    /* y = x * scale where the bit is set, and else +0, for groups of 64 elements. */
    void (*scale_kept)(sb_type type, size_t groups, const uint64_t *bits, double scale,
                       const void *x, void *y);
} sbi_mask_loops;

#endif
