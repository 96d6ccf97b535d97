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
#define SBI_EXPORT __attribute__((visibility("default")))
#define SBI_COUNT(array) (sizeof(array) / sizeof((array)[0]))

#if defined(__SANITIZE_ADDRESS__)
#define SBI_ADDRESS_SANITIZER
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define SBI_ADDRESS_SANITIZER
#endif
#endif

/* UNROLL(n) goes before a loop. With AddressSanitizer it does the opposite, since instrumenting
 * every copy of a large kernel takes the compiler minutes. */
#define SBI_PRAGMA(text) _Pragma(#text)
#ifdef SBI_ADDRESS_SANITIZER
#define UNROLL(n) SBI_PRAGMA(GCC unroll 1)
#else
#define UNROLL(n) SBI_PRAGMA(GCC unroll n)
#endif

/* Goes before a declaration that C files and lane units share. */
#ifdef __cplusplus
#define SBI_EXTERN extern "C" __attribute__((visibility("hidden")))
#else
#define SBI_EXTERN extern __attribute__((visibility("hidden")))
#endif

#endif
