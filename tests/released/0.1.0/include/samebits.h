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
 *   - A function that returns sb_status leaves its outputs untouched when it fails.
 *
 * f16 and bf16 values are passed as their 16-bit patterns. Strides count elements, may be negative,
 * and go with a pointer to element 0: element i is at x[i * stride]. A struct of arguments starts
 * with struct_size: set that to its sizeof and leave the members you do not need zero, and your
 * program keeps working when later releases add more.
 */
#ifndef SAMEBITS_H
#define SAMEBITS_H

#include "samebits/accumulator.h"
#include "samebits/attention.h"
#include "samebits/core.h"
#include "samebits/dropout.h"
#include "samebits/elementwise.h"
#include "samebits/elementwise_f64.h"
#include "samebits/gemm.h"
#include "samebits/kernel.h"
#include "samebits/random.h"
#include "samebits/reduce.h"
#include "samebits/rnn.h"
#include "samebits/rows.h"
#include "samebits/threads.h"

#endif
