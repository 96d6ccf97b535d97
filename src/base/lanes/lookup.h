/* More lane operations, for tables that fit in registers:
 *
 *     look_up_8(table, index)          table[index % 8], for 8 floats and a vu32
 *     look_up_4_twice(table, index)    the same for a table whose halves are equal; quicker on AVX2
 */
#ifndef SBI_BASE_LANES_LOOKUP_H
#define SBI_BASE_LANES_LOOKUP_H

#include "src/base/lanes/lanes.h"

#if defined(__cplusplus) && ((defined(__x86_64__) && REGISTER_LANES != 2) || HWY_TARGET == HWY_NEON)

namespace
{

SBI_INLINE Register<float> look_up_register(const float *table, Register<uint32_t> index)
{
#if HWY_TARGET == HWY_AVX2
    return Register<float>{_mm256_permutevar8x32_ps(_mm256_loadu_ps(table), index.raw)};
#elif HWY_TARGET == HWY_AVX3
    Tag<float> d;
    auto once = hn::LoadU(hn::Half<Tag<float>>(), table);
    auto below_16 = hn::And(index, hn::Set(Tag<uint32_t>(), 15));
    return hn::TableLookupLanes(hn::Combine(d, once, once), hn::IndicesFromVec(d, below_16));
#else
    uint8x16x2_t bytes = vld1q_u8_x2(reinterpret_cast<const uint8_t *>(table));
    uint32x4_t entry = vandq_u32(index.raw, vdupq_n_u32(7));
    uint32x4_t offsets = vmlaq_n_u32(vdupq_n_u32(0x03020100), entry, 0x04040404);
    return Register<float>(vreinterpretq_f32_u8(vqtbl2q_u8(bytes, vreinterpretq_u8_u32(offsets))));
#endif
}

SBI_INLINE vf32 look_up_8(const float *table, vu32 index)
{
    return build<float>(
        [&](auto i) SBI_LAMBDA { return look_up_register(table, part<uint32_t>(index, i)); });
}

} // namespace

#else

SBI_INLINE vf32 look_up_8(const float *table, vu32 index)
{
    return gather(table, bit_and(index, 7));
}

#endif

SBI_INLINE vf32 look_up_4_twice(const float *table, vu32 index)
{
#if defined(__cplusplus) && HWY_TARGET == HWY_AVX2 && LANES_DEPTH > 0
    return build<float>([&](auto i) SBI_LAMBDA {
        return Register<float>{
            _mm256_permutevar_ps(_mm256_loadu_ps(table), part<uint32_t>(index, i).raw)};
    });
#else
    return look_up_8(table, index);
#endif
}

#endif
