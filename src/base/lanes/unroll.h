/* UNROLL(n) goes before a loop. With AddressSanitizer it does the opposite, since instrumenting
 * every copy of a large kernel takes the compiler minutes. */
#ifndef SBI_BASE_LANES_UNROLL_H
#define SBI_BASE_LANES_UNROLL_H

#include "src/base/sanitizer.h"

#define SBI_PRAGMA(text) _Pragma(#text)
#ifdef SBI_ADDRESS_SANITIZER
#define UNROLL(n) SBI_PRAGMA(GCC unroll 1)
#else
#define UNROLL(n) SBI_PRAGMA(GCC unroll n)
#endif

#endif
