/* More lane operations, for random words and bit masks:
 *
 *     mul_low_words(v, c)         the 64-bit product of the low word of v and the 32-bit c
 *     swap_words(v)               v with its two words exchanged
 *     merge_words(high, low)      the high word of one vu64 and the low word of another
 *     load_pairs(p, &second)      returns p[0], p[2], ... and stores p[1], p[3], ...
 *     store_pairs(p, a, b)        the reverse
 *     bits_of_mask(m)             a uint64_t whose bit i is lane i of an m32
 *     mask_of_bits(bits)          the reverse; bits from LANES up are ignored
 */
#ifndef SBI_BASE_LANES_WORDS_H
#define SBI_BASE_LANES_WORDS_H

#include "src/base/lanes/lanes.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "random words and bit masks are laid out for little-endian machines"
#endif

#ifdef __cplusplus

namespace
{

SBI_INLINE Register<uint64_t> as_long_words(Register<uint32_t> r)
{
    return hn::BitCast(Tag<uint64_t>(), r);
}

SBI_INLINE vu64 mul_low_words(vu64 v, uint32_t c)
{
    return build<uint64_t>([&](auto i) SBI_LAMBDA {
        return hn::MulEven(as_words(part<uint64_t>(v, i)), hn::Set(Tag<uint32_t>(), c));
    });
}

SBI_INLINE vu64 swap_words(vu64 v)
{
    return build<uint64_t>([&](auto i) SBI_LAMBDA {
        return as_long_words(hn::Reverse2(Tag<uint32_t>(), as_words(part<uint64_t>(v, i))));
    });
}

SBI_INLINE vu64 merge_words(vu64 high, vu64 low)
{
    return build<uint64_t>([&](auto i) SBI_LAMBDA {
        return as_long_words(
            hn::OddEven(as_words(part<uint64_t>(high, i)), as_words(part<uint64_t>(low, i))));
    });
}

template <class T, class V>
SBI_INLINE V load_pairs(const T *p, V *second)
{
    Tag<T> d;
    auto pairs = [&](size_t r) SBI_LAMBDA { return hn::LoadU(d, p + r * part_lanes<T>()); };
    *second = build<T>([&](auto i)
                           SBI_LAMBDA { return hn::ConcatOdd(d, pairs(2 * i + 1), pairs(2 * i)); });
    return build<T>([&](auto i)
                        SBI_LAMBDA { return hn::ConcatEven(d, pairs(2 * i + 1), pairs(2 * i)); });
}

template <class T, class V>
SBI_INLINE void store_pairs(T *p, V a, V b)
{
    for_each_part<T>([&](auto i) SBI_LAMBDA {
        hn::StoreInterleaved2(part<T>(a, i), part<T>(b, i), Tag<T>(), p + 2 * i * part_lanes<T>());
    });
}

SBI_INLINE uint64_t bits_of_mask(m32 m)
{
    uint64_t bits = 0;
    for_each_part<float>([&](auto i) SBI_LAMBDA {
        uint64_t some = 0;
        hn::StoreMaskBits(Tag<float>(), mask_part<float>(m, i), reinterpret_cast<uint8_t *>(&some));
        bits |= some << (i * part_lanes<float>());
    });
    return bits;
}

SBI_INLINE m32 mask_of_bits(uint64_t bits)
{
    return build_mask<uint32_t>([&](auto i) SBI_LAMBDA {
        uint64_t some = bits >> (i * part_lanes<uint32_t>());
        return hn::LoadMaskBits(Tag<uint32_t>(), reinterpret_cast<const uint8_t *>(&some));
    });
}

} // namespace

#else

/* clang-format off */
LANE_OP(vu64, mul_low_words, (vu64 v, uint32_t c), return (uint64_t)(uint32_t)v * c)
LANE_OP(vu64, swap_words, (vu64 v), return v << 32 | v >> 32)
LANE_OP(vu64, merge_words, (vu64 high, vu64 low), return high >> 32 << 32 | (uint32_t)low)
LANE_OP(uint64_t, bits_of_mask, (m32 m), return m)
LANE_OP(m32, mask_of_bits, (uint64_t bits), return bits & 1)

#define load_pairs(p, second) (*(second) = load((p) + 1), load(p))
#define store_pairs(p, a, b)  (store(p, a), store((p) + 1, b))
/* clang-format on */

#endif

#endif
