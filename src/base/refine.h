/* The rare path of the correctly rounded kernels.
 *
 * A vector stage ends in Ziv's test: if both ends of its error interval round alike, that decides
 * the rounding. If not, the lane is open, and scalar stages refine it. They stand in the kernel's
 * own file. The precise stage works in doubles, and has a Ziv's test of its own; the last stage
 * works in 256 bits (src/base/wide). An f64 kernel goes straight to the last stage. */
#ifndef SBI_BASE_REFINE_H
#define SBI_BASE_REFINE_H

#include <sleef.h>
#include <stdbool.h>
#include <stddef.h>

#include "samebits/core.h"
#include "src/base/compiler.h"

/* The error allowed to each SLEEF function that a precise stage calls. SLEEF documents 1 ULP (1.5
 * for erfc), and its users have found 1.7. Only this bound is relied on, never SLEEF's bits. */
enum { SBI_SLEEF_ULPS = 4 };

/* A function's scalar stages; one of the two is set. For f64 they return the result. For the other
 * types they return a double that lies on the same side as the true value of each rounding
 * boundary, or on it if the true value does, so that rounding the double gives the result. */
typedef struct {
    double (*of_one)(double);
    double (*of_two)(double, double);
} sbi_refiner;

/* Refines each lane where y and `other`, both of this type, differ in their bits. The arguments a
 * and b are doubles for f64, and floats for the other types. */
SBI_EXTERN void sbi_refine(sbi_refiner refiner, sb_type type, size_t n, const void *a,
                           const void *b, const void *other, void *y) __attribute__((cold));

/* The nearest number of 25 significant bits. Every boundary of f32, f16 and bf16 is one. */
SBI_EXTERN double sbi_nearest_boundary(double y);

/* Ziv's test for a precise stage: whether it may return y, which errs by at most `error`. */
SBI_EXTERN bool sbi_decides_within(double y, double error);

/* The same, for a relative error of at most ulps * 2^-52. One rounding counts as a half. */
SBI_EXTERN bool sbi_decides(double y, double ulps);

#endif
