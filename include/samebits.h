/* samebits: CPU math kernels whose results depend on their mathematical inputs and nothing else.
 *
 * Length, position, alignment, stride, chunking, batch, padding, thread count, instruction set and
 * the caller's floating-point mode never change a bit. Each function is in one of three classes:
 *
 *   correctly rounded  the true value, rounded once to nearest even; never changes
 *   recipe             a documented sequence of IEEE operations; never changes
 *   fast               one sequence on all targets, with a measured error bound; changes only
 *                      with sb_fast_revision()
 *
 * In every call:
 *   - Subnormals are honoured, and a NaN result is the quiet NaN with a clear sign.
 *   - The caller's floating-point state, flags included, and errno are left as they were.
 *   - No byte outside the arrays is touched. With a size of zero, the pointers may be null.
 *   - Any thread may call at any time, in a forked child too. The library never aborts.
 *   - A function that returns sb_status leaves its outputs untouched when it fails. Each fails on
 *     an unknown type, a null array that it would use, an array of more than 2^52 elements, and an
 *     output whose elements overlap each other. An output must not overlap another array, except
 *     where a header lets it be that very array. That is refused too if the two start together or
 *     neither has gaps between its elements; otherwise it is undefined.
 *   - A function without a status checks only the count. Above 2^52 it writes nothing, or returns
 *     NaN, and sets sb_last_error().
 *
 * f16 and bf16 values are passed as their 16-bit patterns. Strides count elements, may be negative,
 * and go with a pointer to element 0: element i is at x[i * stride]. A struct of arguments starts
 * with struct_size: set that to its sizeof and leave the members you do not need zero, and your
 * program keeps working when later releases add more. Zero is not always "none": as a type it is
 * SB_F16, and as a count or as alpha it is 0. sb_reduce_args_for() and sb_gemm_args_for() set
 * those.
 */
#ifndef SAMEBITS_H
#define SAMEBITS_H

#include "samebits/accumulator.h"
#include "samebits/attention.h"
#include "samebits/core.h"
#include "samebits/dropout.h"
#include "samebits/elementwise.h"
#include "samebits/elementwise_f64.h"
#include "samebits/fft.h"
#include "samebits/gemm.h"
#include "samebits/kernel.h"
#include "samebits/layers.h"
#include "samebits/random.h"
#include "samebits/reduce.h"
#include "samebits/rnn.h"
#include "samebits/rows.h"
#include "samebits/scalar.h"
#include "samebits/threads.h"

#endif
