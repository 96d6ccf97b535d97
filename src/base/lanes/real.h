/* For code written once for both widths. The lane unit defines REAL_BITS, as 32 or 64. */
#ifndef SBI_BASE_LANES_REAL_H
#define SBI_BASE_LANES_REAL_H

#include "src/base/lanes/spans.h"

#if REAL_BITS == 32
#define REAL_TYPE SB_F32
typedef float real;
typedef vf32 vreal;
typedef m32 mreal;
#elif REAL_BITS == 64
#define REAL_TYPE SB_F64
typedef double real;
typedef vf64 vreal;
typedef m64 mreal;
#else
#error "define REAL_BITS (32 or 64) before including real.h"
#endif

#endif
