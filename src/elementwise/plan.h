/* From the public element-wise functions to the per-target loops. */
#ifndef SBI_ELEMENTWISE_PLAN_H
#define SBI_ELEMENTWISE_PLAN_H

#include "samebits/kernel.h"
#include "src/base/compiler.h"
#include "src/frame/conversions.h"

/* A SIMD target drafts (drafts.h) no element of a shorter call, and every element of a call of just
 * this length. The verifier relies on both. */
enum { SBI_LEAST_DRAFTED = 256 };

/* What a public sb_kernel pointer really points to. */
typedef struct {
    sb_kernel about;
    sbi_loop *const *loops; /* by variant */
} sbi_kernel;

/* A whole contiguous call: guard, dispatch and loop. */
SBI_EXTERN void sbi_map(const sbi_kernel *kernel, size_t n, const void *a, const void *b, void *y);

#endif
