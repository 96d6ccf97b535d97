/* For lane units: one vector of any element type. With `partial`, only `count` elements are read,
 * and the other lanes are zero. */
#ifndef SBI_REDUCE_READ_H
#define SBI_REDUCE_READ_H

#include "src/base/lanes/lanes.h"
#include "src/reduce/lines.h"

SBI_INLINE vf32 read_narrow(sb_type type, const char *at, bool partial, size_t count)
{
    if (type == SB_F32)
        return partial ? load_first((const float *)at, count, 0.0F) : load((const float *)at);
    uint16_t padded[MAX_LANES];
    const uint16_t *halves = (const uint16_t *)at;
    if (partial) {
        memset(padded, 0, sizeof padded);
        memcpy(padded, at, count * sizeof *padded);
        halves = padded;
    }
    return type == SB_F16 ? load_f16(halves) : load_bf16(halves);
}

SBI_INLINE vf64 read_wide(sb_type type, const char *at, bool partial, size_t count)
{
    if (type == SB_F64)
        return partial ? load_first((const double *)at, count, 0.0) : load((const double *)at);
    if (type == SB_F32 && !partial)
        return load_widened((const float *)at);
    return widen(read_narrow(type, at, partial, count));
}

/* Just under the least of |x| and `least`, passing over zeros: one below a zero's bits is a NaN. */
SBI_INLINE vf32 least_nonzero_f32(vf32 x, vf32 least)
{
    return lesser(float_of_bits(sub(bits_of(absolute(x)), 1)), least);
}

SBI_INLINE vf64 least_nonzero_f64(vf64 x, vf64 least)
{
    return lesser(float_of_bits(sub(bits_of(absolute(x)), 1)), least);
}

#endif
