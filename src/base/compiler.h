/* What the sources ask of the compiler, spelt once for C and C++. */
#ifndef SBI_BASE_COMPILER_H
#define SBI_BASE_COMPILER_H

#include <float.h>

#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "-ffast-math and its parts change results; build samebits without them"
#endif
#if FLT_EVAL_METHOD != 0
#error "samebits needs float and double arithmetic without excess precision"
#endif

#define SBI_INLINE static inline __attribute__((always_inline))
#define SBI_NOINLINE __attribute__((noinline))
#define SBI_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define SBI_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define SBI_ALIGNED __attribute__((aligned(64)))
#define SBI_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Goes before a declaration that C files and lane units share. */
#ifdef __cplusplus
#define SBI_EXTERN extern "C" __attribute__((visibility("hidden")))
#else
#define SBI_EXTERN extern __attribute__((visibility("hidden")))
#endif

#endif
