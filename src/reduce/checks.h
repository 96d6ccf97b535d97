/* Argument checks that sb_reduce() and the accumulator share. None does floating-point work. */
#ifndef SBI_REDUCE_CHECKS_H
#define SBI_REDUCE_CHECKS_H

#include "src/base/formats.h"
#include "src/frame/arguments.h"
#include "src/reduce/lines.h"

static inline bool sbi_is_type(sb_type type)
{
    return (unsigned)type <= SB_F64;
}

static inline bool sbi_is_finite(const double *x)
{
    uint64_t bits;
    memcpy(&bits, x, sizeof bits);
    return (~bits & UINT64_C(0x7ff) << 52) != 0;
}

#endif
