/* The rare path of the correctly rounded f32, f16 and bf16 kernels.
 *
 * Each function has a scalar precise stage. It returns a double that lies on the same side as the
 * true value of every rounding boundary of those three types, or on the boundary if the true value
 * does, so that rounding the double gives the right answer.
 */
#ifndef SBI_BASE_REFINE_H
#define SBI_BASE_REFINE_H

#include <stdbool.h>
#include <stddef.h>

#include "samebits/core.h"
#include "src/base/compiler.h"

/* One of the two is set. */
typedef struct {
    double (*of_one)(double);
    double (*of_two)(double, double);
} sbi_precise;

#define SBI_PRECISE_1(function)                                                                    \
    {                                                                                              \
        function, NULL                                                                             \
    }
#define SBI_PRECISE_2(function)                                                                    \
    {                                                                                              \
        NULL, function                                                                             \
    }

/* Wherever y[i] and other[i] differ in their bits, y[i] becomes the precise stage's result for
 * a[i] and b[i]. y and other are of this type: f32, f16 or bf16. */
SBI_EXTERN void sbi_refine(const sbi_precise *precise, sb_type type, size_t n, const float *a,
                           const float *b, const void *other, void *y) __attribute__((cold));

/* The nearest number with 25 significant bits. Every rounding boundary of the three types is one.
 */
SBI_EXTERN double sbi_nearest_boundary(double y);

/* Whether a precise stage may return y, which is within `error` of the true value. */
SBI_EXTERN bool sbi_settles_within(double y, double error);

/* The same, for a relative error of at most ulps * 2^-52. */
SBI_EXTERN bool sbi_settles(double y, double ulps);

#endif
