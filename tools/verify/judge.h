/* Whether one result keeps its kernel's promise, by the oracle. */
#ifndef VERIFY_JUDGE_H
#define VERIFY_JUDGE_H

#include "cases.h"
#include "oracle.h"
#include "tools/common/functions.h"

typedef struct verdict {
    const char *fault; /* null, or the promise that the result breaks */
    uint64_t nearest;  /* the correctly rounded result */
    double ulp;        /* the error; measured for fast kernels only */
} verdict;

/* A correctly rounded kernel must give the nearest value. A fast one must too at zeros, infinities
 * and NaN, and where the result is NaN; elsewhere it must have the right sign, and stay within its
 * range and its error bound. */
verdict judge(const sb_kernel *kernel, const oracle_function *function, operands in, uint64_t got);

/* One line that names kernel, target, input, both results and the fault. */
enum { JUDGE_MESSAGE_BYTES = 320 };
void judge_describe(char message[JUDGE_MESSAGE_BYTES], const sb_kernel *kernel, operands in,
                    uint64_t got, verdict found);

/* Whether y is in the range that a function with these laws has at x. */
bool is_in_range(unsigned laws, double x, double y);

#endif
