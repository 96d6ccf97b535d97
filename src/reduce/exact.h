/* The long accumulator: a fixed-point number that holds any sum of doubles, or of their products,
 * exactly. */
#ifndef SBI_REDUCE_EXACT_H
#define SBI_REDUCE_EXACT_H

#include "kernels/reduce/goal.h"

/* Limb i weighs 2^(32 (i - SBI_UNIT_LIMB)). The range takes the square of a sum of 2^63 doubles. */
enum { SBI_LIMB_BITS = 32, SBI_UNIT_LIMB = 68, SBI_LIMBS = 140 };

/* The two infinities together make a NaN, as they do in a sum. */
enum { SBI_PLUS_INFINITY = 1, SBI_MINUS_INFINITY = 2, SBI_NOT_A_NUMBER = 3 };

/* One of those, or 0 for a finite number. */
static inline unsigned sbi_infinities_of(double x)
{
    return (unsigned)(!(x <= DBL_MAX) * SBI_PLUS_INFINITY + !(x >= -DBL_MAX) * SBI_MINUS_INFINITY);
}

/* Limbs are signed and far wider than their digits, so carries can wait. Those outside [low, high)
 * count as zero and are not initialised, which keeps short sums cheap. */
typedef struct {
    int low;
    int high;
    int pending; /* additions since the last carry */
    unsigned infinities;
    int64_t limbs[SBI_LIMBS];
} sbi_exact;

/* The one form of each value: digits in [low, high), of which the first and last are not zero.
 * Zero, the infinities and NaN have low = high = 0 and are not negative. */
typedef struct {
    int low;
    int high;
    bool negative;
    unsigned infinities;
    uint32_t digits[SBI_LIMBS];
} sbi_digits;

static inline void sbi_exact_clear(sbi_exact *sum)
{
    sum->low = sum->high = sum->pending = 0;
    sum->infinities = 0;
}

/* A batch of finite doubles, taken apart as in kernels/reduce/parts.h. */
enum { SBI_EXACT_BATCH = 256 };
typedef struct {
    uint64_t m[SBI_EXACT_BATCH] SBI_ALIGNED;
    uint64_t exponent[SBI_EXACT_BATCH];
} sbi_parts;

SBI_EXTERN void sbi_exact_add(sbi_exact *sum, double x);
SBI_EXTERN void sbi_exact_add_values(sbi_exact *sum, size_t n, const sbi_parts *x);
SBI_EXTERN void sbi_exact_add_products(sbi_exact *sum, size_t n, const sbi_parts *x,
                                       const sbi_parts *y);

SBI_EXTERN void sbi_exact_read(const sbi_exact *sum, sbi_digits *value);
SBI_EXTERN void sbi_exact_add_digits(sbi_exact *sum, const sbi_digits *value);
SBI_EXTERN void sbi_exact_merge(sbi_exact *sum, const sbi_exact *other);

/* Adds a * b, or subtracts it. Both must be finite, and the product within range. */
SBI_EXTERN void sbi_exact_add_multiple(sbi_exact *sum, const sbi_digits *a, const sbi_digits *b,
                                       bool subtract);

/* The goal's result, correctly rounded. Only a variance reads `squares`. */
SBI_EXTERN double sbi_exact_result(const sbi_goal *goal, const sbi_exact *sum,
                                   const sbi_exact *squares);

#endif
