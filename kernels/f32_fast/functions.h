/* The fast f32 functions: X(name, error bound in ULP over all inputs).
 * Each has a vector kernel NAME_fast_f32 in one of the files below. */
#ifndef SBI_F32_FAST_FUNCTIONS_H
#define SBI_F32_FAST_FUNCTIONS_H

#define SBI_F32_FAST_FUNCTIONS(X) X(exp, 3.5)

#ifdef LANES
#include "kernels/f32_fast/exp.h"
#endif

#endif
