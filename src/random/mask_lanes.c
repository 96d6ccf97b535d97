/* Lane unit: making bit masks, and applying them. */
#define LANES_DEPTH 2
#include "src/base/lanes/spans.h"
#include "src/base/lanes/words.h"
#include "src/random/loops.h"

static uint64_t below(size_t groups, const uint16_t *numbers, uint32_t limit, uint64_t *bits)
{
    uint64_t ties = 0;
    for (size_t group = 0; group < groups; group++) {
        uint64_t found = 0;
        m32 tied = first_lanes(0);
#pragma GCC unroll 8
        for (size_t i = 0; i < 64; i += LANES) {
            vu32 number = load_u16(numbers + 64 * group + i);
            found |= bits_of_mask(lt_signed(number, limit)) << i;
            tied = either(tied, eq(number, limit));
        }
        bits[group] = found;
        ties |= (uint64_t)any(tied) << group;
    }
    return ties;
}

SBI_INLINE void scale_vector(sb_type type, m32 kept, double scale, const void *x, void *y, size_t i)
{
    if (type != SB_F64)
        store_as(type, y, i,
                 one_nan(keep(kept, mul(load_as_f32(type, x, whole_span(i)), (float)scale))));
    else
        store((double *)y + i,
              one_nan(keep(widen_mask(kept), mul(load((const double *)x + i), scale))));
}

SBI_INLINE void scale_groups(sb_type type, size_t groups, const uint64_t *bits, double scale,
                             const void *x, void *y)
{
    for (size_t group = 0; group < groups; group++) {
        uint64_t kept = bits[group];
#pragma GCC unroll 4
        for (size_t i = 0; i < 64; i += LANES)
            scale_vector(type, mask_of_bits(kept >> i), scale, x, y, 64 * group + i);
    }
}

/* A constant type in each call gives it a loop of its own. */
static void scale_kept(sb_type type, size_t groups, const uint64_t *bits, double scale,
                       const void *x, void *y)
{
    if (type == SB_F16)
        scale_groups(SB_F16, groups, bits, scale, x, y);
    else if (type == SB_BF16)
        scale_groups(SB_BF16, groups, bits, scale, x, y);
    else if (type == SB_F32)
        scale_groups(SB_F32, groups, bits, scale, x, y);
    else
        scale_groups(SB_F64, groups, bits, scale, x, y);
}

SBI_DEFINE const sbi_mask_loops SBI_PER_VARIANT(sbi_masks) = {below, scale_kept};
